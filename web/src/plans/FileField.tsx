import { Anchor, FileButton, Textarea } from '@mantine/core';
import { type ReactNode, useRef } from 'react';
import { toastError } from '../api/useAction.ts';
import { words } from './words.ts';

/** Past the parser's limit, so that a larger file is refused and never cut short. */
const MAX_READ_BYTES = 300 * 1024;

interface FileFieldProps {
  label: string;
  example: string;
  value: string;
  onChange: (text: string) => void;
}

/** A YAML or JSON file, typed or opened. */
export function FileField({ label, example, value, onChange }: FileFieldProps): ReactNode {
  const forgetFile = useRef<() => void>(null);
  function open(file: File | null): void {
    file?.slice(0, MAX_READ_BYTES).text().then(onChange, toastError);
    // Otherwise the browser ignores the same file when it is opened again, mended.
    forgetFile.current?.();
  }
  return (
    <div>
      <Textarea
        label={label}
        placeholder={example}
        value={value}
        onChange={(event) => onChange(event.currentTarget.value)}
        classNames={{ input: 'mono' }}
        spellCheck={false}
        autoCapitalize="none"
        autosize
        minRows={9}
        maxRows={22}
        required
      />
      <FileButton resetRef={forgetFile} onChange={open}>
        {(props) => (
          <Anchor {...props} component="button" type="button" size="sm" mt={4}>
            {words.openFile}
          </Anchor>
        )}
      </FileButton>
    </div>
  );
}
