import { Checkbox, type CheckboxGroupProps, SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';

interface CheckboxesProps extends Omit<CheckboxGroupProps, 'children'> {
  choices: { value: string; label?: string; description?: ReactNode }[];
  columns?: number;
}

export function Checkboxes({ choices, columns = 1, ...group }: CheckboxesProps): ReactNode {
  return (
    <Checkbox.Group {...group}>
      <SimpleGrid cols={columns} verticalSpacing={10} my={6}>
        {choices.map((choice) => (
          <Checkbox key={choice.value} label={choice.value} {...choice} />
        ))}
      </SimpleGrid>
    </Checkbox.Group>
  );
}
