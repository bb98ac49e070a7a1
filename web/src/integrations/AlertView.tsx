import { Anchor, Group, Text } from '@mantine/core';
import { hostOf } from '@nythronix/kit/common/alerts';
import type { Alert } from '@nythronix/proto/chat';
import type { ReactNode } from 'react';
import { formatClock, formatMoment } from '../i18n/format.ts';
import { useRepeatCount } from '../threads/alertsNow.ts';
import { Fact, Facts } from '../ui/Facts.tsx';
import { Tag } from '../ui/Tag.tsx';
import { Time, useNowMs } from '../ui/Time.tsx';
import classes from './integrations.module.css';
import { words } from './words.ts';

/** All of an alert's text came from outside, so none of it is formatted, and its link shows where it leads. */
export function AlertView({ alert }: { alert: Alert }): ReactNode {
  const { name, severity, summary, url, resolveTime } = alert;
  const repeatCount = useRepeatCount(alert);
  const host = hostOf(alert);
  const today = new Date(useNowMs(60_000)).toDateString();
  const format = (time: Date): string => (time.toDateString() === today ? formatClock(time) : formatMoment(time));
  const tone = resolveTime ? 'good' : 'bad';
  const details = [...Object.entries(alert.labels), ...Object.entries(alert.annotations)];
  return (
    <div className={classes.alert} data-tone={tone}>
      <Group gap="2px 8px">
        <b>{name}</b>
        {host && <code>{host}</code>}
        <Tag tone={tone}>
          {resolveTime ? words.resolved : words.firing} <Time value={resolveTime ?? alert.startTime} format={format} />
        </Tag>
        {severity && <Tag>{severity}</Tag>}
        {repeatCount > 0 && <Tag>{words.repeats(repeatCount)}</Tag>}
        {/^https?:/i.test(url) && URL.canParse(url) && (
          <Anchor href={url} target="_blank" rel="noopener noreferrer nofollow" size="xs" ml="auto">
            {new URL(url).host}
          </Anchor>
        )}
      </Group>
      {summary && (
        <Text size="sm" className="typed">
          {summary}
        </Text>
      )}
      {details.length > 0 && (
        <details>
          <summary>{words.details}</summary>
          <Facts>
            {details.map(([label, value], index) => (
              <Fact key={index} label={label}>
                {value}
              </Fact>
            ))}
          </Facts>
        </details>
      )}
    </div>
  );
}
