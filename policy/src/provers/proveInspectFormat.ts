import { list } from '../list.ts';
import { refuse, type Finding } from '../reads/rule.ts';
import { reason } from '../reasons.ts';

/** The fields of a container or image, and of the lists in them, that do not hold its environment. */
const PLAIN_FIELDS = new Set(
  list(`Id ID Name Image ImageName Created State RestartCount Mounts NetworkSettings HostConfig LogPath Driver Platform Path
    GraphDriver RepoTags RepoDigests Size Architecture Os RootFS IPAddress Gateway MacAddress Aliases HostIp HostPort Source
    Destination Type Mode RW Output ExitCode Start End`),
);
const PLAIN_CONFIG =
  /^\.Config\.(Image|Labels|User|Hostname|WorkingDir|ExposedPorts|Volumes|Healthcheck|Cmd|Entrypoint)\b/;

/** Proves that the `--format` templates of an `inspect` leave out the environment. */
export function proveInspectFormat(templates: readonly string[]): Finding {
  if (templates.length > 0 && templates.every(showsOnlyPlainFields)) return {};
  const advice = reason('policy.inspect.fields');
  return refuse(reason('policy.inspect.full', { advice }), 'secret');
}

function showsOnlyPlainFields(template: string): boolean {
  // Only strings that can't hide the end of an action, or be mistaken for its start, are set aside.
  const actions = template
    .split('{{')
    .slice(1)
    .map((rest) => rest.split('}}')[0]?.replace(/"(?:[\w ./:,=%-]|\\[nt])*"/g, '') ?? '');
  if (actions.length === 0 || actions.some((action) => /["'`/]|\$(?!\w)/.test(action))) return false;
  const chains = actions.flatMap((action) => action.match(/\.[\w.]*/g) ?? []);
  return chains.every((chain) => PLAIN_CONFIG.test(chain) || PLAIN_FIELDS.has(chain.split('.')[1] ?? ''));
}
