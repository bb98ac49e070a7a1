import { Code } from '@mantine/core';
import type { ReactNode } from 'react';
import { Revealed } from './Revealed.tsx';

/** A quotation stands as a word of its own, so backticks inside it, as in a command substitution, do not end it. */
const QUOTATION = /(?<!\S)`([^]+?)`(?=[.,:;]?(?:\s|$))/;

/** What the product says, with each piece that it quotes in backticks set as code. */
export function Sentence({ text }: { text: string }): ReactNode {
  return text.split(QUOTATION).map((part, index) =>
    index % 2 === 0 ? (
      <Revealed key={index} text={part} isProse />
    ) : (
      <Code key={index} fz="inherit">
        <Revealed text={part} />
      </Code>
    ),
  );
}
