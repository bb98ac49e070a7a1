/** A daily schedule as its time of day, such as 18:13, and any other as its cron fields. Both can be typed back. */
export function scheduleText(cron: string): string {
  const [, minute, hour] = /^(\d+) (\d+) \* \* \*$/.exec(cron) ?? [];
  return minute && hour ? `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}` : cron;
}
