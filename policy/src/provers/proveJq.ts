import { refuse, type Finding } from '../reads/rule.ts';
import { reason } from '../reasons.ts';

const OBJECT_KEY = /(?<=[{,] ?)env(?=:)/g;

/** jq can't write or run anything. What is left to rule out is the environment, and modules, which read other files. */
export function proveJq(filter: string): Finding {
  // A string with an interpolation holds code, and a comment can hide a quote: then strings are searched too.
  const code = /\\\(|#/.test(filter) ? filter : filter.replace(/"(?:\\[^]|[^"\\])*"/g, '""');
  if (/(?<![.\w])(env|ENV)\b/.test(code.replace(OBJECT_KEY, '')))
    return refuse(reason('policy.jq.environment'), 'secret');
  if (/(?<![.\w])(import|include|modulemeta)\b/.test(code)) return refuse(reason('policy.jq.module'), 'shell');
  return {};
}
