import { defineWords } from '../i18n/defineWords.ts';

export const words = defineWords({
  runbooks: ['Runbooks', 'Ранбуки'],
  runbook: ['Runbook', 'Ранбук'],
  none: ['No runbooks yet', 'Ранбуков пока нет'],
  hint: [
    'A runbook is a saved plan with parameters. Each run gets its own card.',
    'Ранбук — это сохранённый план с параметрами. На каждый запуск создаётся своя карточка.',
  ],
  add: ['New runbook', 'Новый ранбук'],
  name: ['Name', 'Имя'],
  description: ['Description', 'Описание'],
  version: ['Version', 'Версия'],
  savedBy: ['Saved by', 'Кто сохранил'],
  file: ['Runbook, in YAML or JSON', 'Ранбук в YAML или JSON'],
  run: ['Run', 'Запустить'],
  runTitle: ['Run a runbook', 'Запустить ранбук'],
  composerHint: ['run a saved plan', 'запустить сохранённый план'],
  edit: ['Edit', 'Изменить'],
  versions: ['Versions', 'Версии'],
  deletion: ['All its versions go. Its cards stay.', 'Будут удалены все его версии. Карточки останутся.'],
});
