import { Checkbox, Input, SimpleGrid } from '@mantine/core';
import { hasRole } from '@nythronix/kit/common/roles';
import { CATEGORIES } from '@nythronix/policy/categories';
import type { Role } from '@nythronix/proto/common';
import type { ReactNode } from 'react';
import { words } from './words.ts';

export interface Rights {
  role: Role;
  categories: string[];
}

/** The categories of a form in which nothing is ticked. The browser does not send such a form. */
export const UNCHOSEN = [''];

/** An owner approves anything and a viewer nothing, whatever their list says. */
export function hasCategories(role: Role): boolean {
  return role !== 'ROLE_OWNER' && hasRole({ role }, 'ROLE_OPERATOR');
}

/** A viewer's empty list was nobody's choice, and must not turn into "anything" with a promotion. */
export function withRole(rights: Rights, role: Role): Rights {
  const { categories } = rights;
  if (!hasCategories(role)) return { role, categories: categories.filter(Boolean) };
  return { role, categories: categories.length === 0 && !hasCategories(rights.role) ? UNCHOSEN : categories };
}

interface CategoryChoiceProps {
  value: string[];
  onChange: (categories: string[]) => void;
  disabled?: boolean;
}

/** The API takes an empty list for anything. Here that has a box of its own, so nobody grants it by unticking. */
export function CategoryChoice({ value, onChange, disabled }: CategoryChoiceProps): ReactNode {
  const isAnything = value.length === 0 || value.includes('*');
  const named = isAnything ? [] : value.filter(Boolean);
  const choose = (names: string[]): void => onChange(names.length > 0 ? names : UNCHOSEN);
  return (
    <Input.Wrapper
      role="group"
      aria-label={words.categories}
      label={words.categories}
      labelElement="div"
      description={words.chooseCategories}
    >
      <SimpleGrid cols={3} verticalSpacing={10} my={6}>
        {CATEGORIES.map((name) => (
          <Checkbox
            key={name}
            label={name}
            disabled={disabled}
            checked={named.includes(name)}
            onChange={({ currentTarget }) =>
              choose(currentTarget.checked ? [...named, name] : named.filter((other) => other !== name))
            }
          />
        ))}
      </SimpleGrid>
      <Checkbox
        ref={(box) => box?.setCustomValidity(isAnything || named.length > 0 ? '' : words.chooseCategories)}
        mt={12}
        mb={6}
        label={words.anything}
        disabled={disabled}
        checked={isAnything}
        onChange={({ currentTarget }) => onChange(currentTarget.checked ? [] : UNCHOSEN)}
      />
    </Input.Wrapper>
  );
}
