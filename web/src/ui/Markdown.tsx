import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkBreaks from 'remark-breaks';
import remarkGfm from 'remark-gfm';
import { CodeBlock } from './CodeBlock.tsx';
import classes from './ui.module.css';

const PLUGINS = [remarkGfm, remarkBreaks, () => refuseDeepNesting];
/** Past either limit a text could freeze or crash the page, so it is shown as it was written. */
const MAX_CHARACTERS = 50_000;
const MAX_DEPTH = 40;

interface Tree {
  type: string;
  children?: Tree[];
}

function refuseDeepNesting(tree: Tree): void {
  let level = [tree];
  for (let depth = 0; depth < MAX_DEPTH; depth++) level = level.flatMap(({ children = [] }) => children);
  if (level.length > 0) throw new RangeError('The Markdown is nested too deeply.');
}

function OutsideLink({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!href) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer nofollow">
      {children}
    </a>
  );
}

const components: Components = {
  a: OutsideLink,
  // Fetching an image would tell its host whatever a model put in the address.
  img: ({ src, alt }) => <OutsideLink href={src as string}>{alt || (src as string)}</OutsideLink>,
  pre: ({ node }) => {
    const code = node?.children[0];
    const content = code?.type === 'element' ? code.children[0] : undefined;
    return <CodeBlock text={content?.type === 'text' ? content.value.replace(/\n$/, '') : ''} />;
  },
};

function formatted(text: string): ReactNode {
  if (text.length > MAX_CHARACTERS) return undefined;
  try {
    return ReactMarkdown({ remarkPlugins: PLUGINS, components, children: text });
  } catch {
    return undefined;
  }
}

/** Untrusted Markdown. HTML in it stays text. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  return <div className={classes.markdown}>{formatted(text) ?? <div className="typed">{text}</div>}</div>;
});
