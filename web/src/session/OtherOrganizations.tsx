import { Button, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api } from '../api/api.ts';
import { useAction } from '../api/useAction.ts';
import { useSelf } from './self.ts';
import { enterNewSession } from './sessionChange.ts';
import { words } from './words.ts';

/** For a link that leads nowhere in this organization: offers the same address in each of the reader's others. */
export function OtherOrganizations(): ReactNode {
  const { organization, organizations } = useSelf();
  const switching = useAction(async (organizationId: string) => {
    await api.session.switchOrganization({ organizationId });
    await enterNewSession(location.href);
  });
  const others = organizations.filter(({ id }) => id !== organization.id);
  if (others.length === 0) return null;
  return (
    <Stack gap="xs" align="center">
      <Text size="sm">{words.mayBeElsewhere}</Text>
      <Group gap="xs" justify="center">
        {others.map(({ id, name }) => (
          <Button key={id} variant="default" disabled={switching.isPending} onClick={() => switching.mutate(id)}>
            {words.openIn(name)}
          </Button>
        ))}
      </Group>
    </Stack>
  );
}
