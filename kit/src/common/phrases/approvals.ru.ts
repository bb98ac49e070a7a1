import type { Translation } from '@nythronix/policy/phrase';
import type { APPROVALS } from './approvals.ts';

export const APPROVALS_RU: Translation<typeof APPROVALS> = {
  'auth.forbidden/viewer': 'Наблюдатель не принимает решений.',
  'approval.two_person': 'Подтвердить должны двое, кто об этом не просил, а вы просили. Обратитесь к двум другим.',
  'approval.already_decided/by_you': 'Вы уже подтвердили эту карточку. Она ждёт второго человека.',
  'approval.forbidden_category':
    'Нужны категории апрува {needed}, а у вас нет {missing}. Попросите того, у кого есть все.',
  'task.not_live/no_card': 'Задача завершилась, поэтому карточка не создана.',
  'request.invalid/empty_reason':
    'Поле «Зачем» не может быть пустым. Чтобы оставить прежний текст, не передавайте его.',
  'approval.not_editable': 'Вызов скила нельзя изменить. Отклоните его с комментарием.',
  'request.invalid/no_command': 'Укажите команду.',
  'command.holds_mask': 'В команде есть {mask} — это заглушка скрытого секрета. Не трогайте эту часть.',
  'request.invalid/guard_connection': 'Для проверки связи нужен откат: он выполнится, если связь пропадёт.',
  'request.invalid/guard_rollback': 'Откат выполняется, только когда не прошла проверка. Укажите и проверку.',
  'approval.outdated':
    'Политика изменилась, и теперь нужно ещё: {categories}. Отклоните карточку и запросите подтверждение заново.',
  'approval.invalid/not_requester': 'Токен получает только тот, кто запросил подтверждение.',
  'approval.required/no_token_yet': 'Карточка ещё ждёт подтверждения, поэтому токена пока нет.',
  'approval.invalid/self_starting': 'Эта карточка выполняется сама, поэтому её токены не выдаются.',
  'approval.used': 'Этот токен уже использован. Запросите подтверждение заново.',
  'approval.command_mismatch': 'Это не совпадает байт в байт с тем, что подтвердили. Запросите подтверждение заново.',
  'approval.command_mismatch/timeout': 'Подтверждено выполнение не дольше {secs} с. Запросите больший лимит.',
  'approval.invalid/rest_withdrawn': 'Оставшаяся часть подтверждения отозвана. {reason}',
  'approval.invalid/not_yours': 'Этот токен выдан не вам или не для этой работы. Запросите подтверждение.',
  'approval.agent_mismatch': 'Этот токен выдан для {machine}. Запросите подтверждение для этой машины.',
  'approval.expired': 'Срок подтверждения истёк. Запросите его заново.',
  'policy.owner_only': 'Ослабить политику ({field}) может только владелец. Обратитесь к нему.',
  'policy.changed': 'Пока вы смотрели политику, её изменил кто-то другой. Загрузите её заново.',
  'approval.expired/undecided': 'По карточке не успели принять решение. Запросите подтверждение заново.',
  'approval.already_decided': 'Эта карточка уже {state}.',
  'approval.not_found': 'Такой карточки нет. Возможно, ссылка из другой организации.',
  'approval.invalid/closed': 'Карточка {state}.',
  'approval.agent_mismatch/fleet': 'Этот токен выдан для другой машины. Запросите подтверждение для этой.',
  'card.pending': 'ждёт решения',
  'card.approved': 'подтверждена',
  'card.rejected': 'отклонена',
  'card.expired': 'просрочена',
  'card.withdrawn': 'отозвана',
  'card.superseded': 'заменена новой',
};
