import { TextInput, type TextInputProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { language } from '../i18n/language.ts';
import { AS_NUMBER } from './textForms.ts';
import { words } from './words.ts';

interface NumberFieldProps extends TextInputProps {
  value?: string;
  min: number;
  max: number;
  allowsFraction?: boolean;
}

/** Keeps the text as typed, and holds its form back until that is a number in range. Read it with `AS_NUMBER`. */
export function NumberField({ min, max, allowsFraction, value = '', ...input }: NumberFieldProps): ReactNode {
  const number = AS_NUMBER.parse(value);
  const isGood = value === '' || (number >= min && number <= max && (allowsFraction || Number.isInteger(number)));
  const advice = allowsFraction ? words.number : words.wholeNumber;
  const problem = isGood ? '' : advice(min.toLocaleString(language), max.toLocaleString(language));
  return (
    <TextInput
      {...input}
      value={value}
      inputMode={allowsFraction ? 'decimal' : 'numeric'}
      error={problem}
      ref={(element) => element?.setCustomValidity(problem)}
    />
  );
}
