/** The server knows neither the agent's user nor its home, so `~` is tried as both kinds of home. */
const LIKELY_HOMES = ['/root', '/home/user'];

/** Every process's folder under /proc is spelled `self`. */
const A_PROCESS = /^(\d+|thread-self)$|[*?[$]/;

/** The absolute paths, as lists of names, that a path may stand for. */
export function spellingsOf(path: string, directory = '/'): string[][] {
  const joined = /^[/~]/.test(path) ? path : `${directory}/${path}`;
  const absolute = joined.startsWith('~') ? LIKELY_HOMES.map((home) => joined.replace(/^~[^/]*/, home)) : [joined];
  return absolute.map(namesOf);
}

function namesOf(path: string): string[] {
  const names: string[] = [];
  for (const name of path.split('/')) {
    if (name === '..') names.pop();
    else if (name !== '' && name !== '.') names.push(name);
    // A thread's folder under /proc holds the same files as its process's.
    if (names.length === 4 && names[0] === 'proc' && names[2] === 'task') names.length = 2;
  }
  if (names[0] === 'proc' && A_PROCESS.test(names[1] ?? '')) names[1] = 'self';
  return names;
}
