import type { Translation } from '@nythronix/policy/phrase';
import type { PLANS } from './plans.ts';

export const PLANS_RU: Translation<typeof PLANS> = {
  'plan.invalid/with_command': 'Укажите либо план, либо команду с её проверкой и откатом.',
  'plan.invalid/no_steps': 'В плане нужен хотя бы один шаг.',
  'plan.invalid/one_kind': 'В шаге {step} нужно ровно одно из run, edit и create.',
  'plan.invalid/automatic_undo': 'Шаг {step} отменяется автоматически, поэтому undo ему не нужен.',
  'plan.invalid/path': 'В шаге {step} нужен абсолютный путь к файлу.',
  'plan.invalid/mode': 'Права в шаге {step} задаются тремя восьмеричными цифрами, например 644.',
  'plan.invalid/too_large': 'В плане может быть до {kib} КиБ текста. Разделите его.',
  'plan.invalid/step_too_large':
    'Шаг {step} пишет слишком много: вместе со скриптом можно до {kib} КиБ. Разделите его.',
  'plan.invalid/too_varied': 'Файлы различаются на слишком многих машинах для одной карточки. Сузьте селектор.',
  'plan.invalid/soak': 'Паузы между партиями занимают {secs} с и не укладываются в срок.',
  'plan.cannot_edit': 'Шаг {step} не может изменить {path}. {why}',
  'plan.cannot_edit/unread': 'Файл не удалось прочитать: {output}',
  'plan.cannot_edit/secret': 'В нём может быть секрет, поэтому разницу показать нельзя. Используйте команду.',
  'plan.cannot_edit/too_large': 'Он слишком велик. Используйте команду.',
  'plan.cannot_edit/twice': 'В нём есть секрет или двоичные данные, поэтому один план может изменить его лишь раз.',
  'plan.cannot_edit/empty': 'Файл пуст. Запишите его командой.',
  'plan.cannot_edit/no_change': 'Это ничего бы не изменило.',
  'plan.cannot_edit/too_long': 'old_text слишком длинный. Разбейте правку на части.',
  'plan.cannot_edit/absent': 'old_text в файле нет. Прочитайте файл и скопируйте текст точно, вместе с пробелами.',
  'plan.cannot_edit/ambiguous': 'old_text встречается больше одного раза. Укажите больше строк.',
  'plan.cannot_edit/masked':
    'В этом месте стоит маска или байты не в UTF-8, и правка затёрла бы настоящие. Используйте команду, например sed, которая их не тронет.',
  'plan.not_found': 'По этой карточке план не выполнялся.',
  'plan.running': 'План ещё выполняется. Дождитесь конца или сначала остановите его.',
  'plan.nothing_to_undo': 'Не осталось ни одного выполненного шага, который можно отменить.',
  'plan.nothing_to_undo/unknown':
    'Машина {machine} не сообщила, что выполнилось, поэтому неизвестно, что отменять. Дождитесь агента или проверьте машину.',
  'plan.file_changed': '{path} изменился после выполнения плана и не будет перезаписан.',
  'approval.not_editable/plan': 'План нельзя править. Отклоните его и запросите другой.',
};
