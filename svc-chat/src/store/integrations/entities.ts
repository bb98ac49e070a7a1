import { alertEntity, alertHookEntity } from './alerts.ts';
import { deliveryEntity, notifiedCardEntity, notifierEntity } from './notifiers.ts';
import { scheduleEntity } from './schedules.ts';

export const integrationEntities = [
  alertHookEntity,
  alertEntity,
  scheduleEntity,
  notifierEntity,
  notifiedCardEntity,
  deliveryEntity,
];
