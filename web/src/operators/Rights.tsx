import { NativeSelect } from '@mantine/core';
import { hasRole } from '@nythronix/kit/common/roles';
import { CATEGORIES, missingCategories } from '@nythronix/policy/categories';
import type { Role } from '@nythronix/proto/common';
import type { ReactNode } from 'react';
import { roleWords } from '../i18n/common.ts';
import { wordFor } from '../i18n/wordFor.ts';
import { useSelf } from '../session/self.ts';
import { Tags } from '../ui/Tag.tsx';
import { CategoryChoice, hasCategories, type Rights, withRole } from './CategoryChoice.tsx';
import { roleHints, words } from './words.ts';

export const CATEGORY_CHOICES = CATEGORIES.map((value) => ({ value }));

export function RightsFields({ value, onChange }: { value: Rights; onChange: (rights: Rights) => void }): ReactNode {
  const { operator } = useSelf();
  const { role, categories } = value;
  const grantable = Object.entries(roleWords).filter(([name]) => hasRole(operator, name as Role));
  return (
    <>
      <NativeSelect
        label={words.role}
        description={wordFor(roleHints, role)}
        data={grantable.map(([name, label]) => ({ value: name, label }))}
        value={role}
        onChange={(event) => onChange(withRole(value, event.currentTarget.value as Role))}
      />
      {hasCategories(role) && (
        <CategoryChoice value={categories} onChange={(chosen) => onChange({ role, categories: chosen })} />
      )}
    </>
  );
}

export function ApprovalCategories({ of: { role, categories } }: { of: Rights }): ReactNode {
  if (!hasRole({ role }, 'ROLE_OPERATOR')) return words.nothing;
  const isLimited = missingCategories({ isOwner: role === 'ROLE_OWNER', categories }, CATEGORIES).length > 0;
  return isLimited ? <Tags names={categories} tone="accent" /> : words.anything;
}
