import { Anchor, Group, Text } from '@mantine/core';
import type { Alert } from '@nythronix/proto/chat';
import type { ReactNode } from 'react';
import { formatClock } from '../i18n/format.ts';
import { Fact, Facts } from '../ui/Facts.tsx';
import { Tag } from '../ui/Tag.tsx';
import { Time } from '../ui/Time.tsx';
import classes from './integrations.module.css';
import { words } from './words.ts';

/** All of an alert's text came from outside, so none of it is formatted, and its link shows where it leads. */
export function AlertView({ alert }: { alert: Alert }): ReactNode {
  const { name, severity, summary, url, resolveTime, repeatCount } = alert;
  const tone = resolveTime ? 'good' : 'bad';
  const details = [...Object.entries(alert.labels), ...Object.entries(alert.annotations)];
  return (
    <div className={classes.alert} data-tone={tone}>
      <Group gap="2px 8px">
        <b>{name}</b>
        <Tag tone={tone}>
          {resolveTime ? words.resolved : words.firing}{' '}
          <Time value={resolveTime ?? alert.startTime} format={formatClock} />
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
