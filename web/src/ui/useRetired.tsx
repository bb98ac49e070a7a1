import { Checkbox } from '@mantine/core';
import { type ReactNode, useState } from 'react';

/** Leaves archived or revoked items out of a list, and offers a checkbox that shows them if there are any. */
export function useRetired<Item>(
  all: Item[] | undefined,
  isRetired: (item: Item) => boolean,
  label: string,
): { items: Item[] | undefined; checkbox: ReactNode } {
  const [isShown, setIsShown] = useState(false);
  return {
    items: isShown ? all : all?.filter((item) => !isRetired(item)),
    checkbox: all?.some(isRetired) && (
      <Checkbox label={label} checked={isShown} onChange={() => setIsShown(!isShown)} />
    ),
  };
}
