// Writes proto/gen: the ts-proto code, an index for each area, and the contracts' options as tables.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';

interface FieldDescriptor {
  name: string;
  jsonName: string;
  label: string;
  type: string;
  typeName?: string;
  options?: Record<string, unknown>;
}
interface MessageDescriptor {
  name: string;
  field?: FieldDescriptor[];
  nestedType?: MessageDescriptor[];
}
interface MethodDescriptor {
  name: string;
  inputType: string;
  clientStreaming?: boolean;
  serverStreaming?: boolean;
  options?: Record<string, unknown>;
}
interface FileDescriptor {
  name: string;
  package: string;
  messageType?: MessageDescriptor[];
  service?: { name: string; method: MethodDescriptor[] }[];
}

const root = join(import.meta.dirname, '..');

function buf(...args: string[]): Buffer {
  const PATH = [join(root, 'node_modules/.bin'), process.env['PATH']].join(delimiter);
  return execFileSync('buf', args, { cwd: root, env: { ...process.env, PATH }, maxBuffer: Infinity });
}

function write(name: string, lines: string[]): void {
  writeFileSync(join(root, 'proto/gen', name), `// Generated from proto/. Do not edit.\n${lines.join('\n')}\n`);
}

function areaOf(file: FileDescriptor): string {
  return file.package.split('.')[1] ?? '';
}

function methodContracts(file: FileDescriptor): [string, unknown][] {
  return (file.service ?? []).flatMap((service) =>
    service.method.map((method): [string, unknown] => [
      `/${file.package}.${service.name}/${method.name}`,
      {
        area: method.options?.['[nythronix.common.v1.served_by]'] ?? areaOf(file),
        access: method.options?.['[nythronix.common.v1.access]'] ?? {},
        requestType: method.inputType,
        requestStream: method.clientStreaming === true,
        responseStream: method.serverStreaming === true,
      },
    ]),
  );
}

function messageContracts(file: FileDescriptor): [string, unknown][] {
  return (file.messageType ?? []).map((message) => [
    `.${file.package}.${message.name}`,
    (message.field ?? []).map((field) => {
      const isMap = message.nestedType?.some((entry) => field.typeName?.endsWith(`.${message.name}.${entry.name}`));
      return {
        name: field.name,
        key: field.jsonName,
        shape: isMap ? 'map' : field.label === 'LABEL_REPEATED' ? 'list' : 'single',
        isEnum: field.type === 'TYPE_ENUM',
        messageType: field.type === 'TYPE_MESSAGE' && !isMap ? field.typeName : undefined,
        rules: field.options?.['[nythronix.common.v1.rules]'] ?? {},
      };
    }),
  ]);
}

buf('generate');
const image = JSON.parse(buf('build', '--exclude-source-info', '-o', '-#format=json').toString()) as {
  file: FileDescriptor[];
};
const files = image.file.filter((file) => file.package.startsWith('nythronix.'));

for (const area of new Set(files.map(areaOf))) {
  const modules = files.filter((file) => areaOf(file) === area).map((file) => basename(file.name, '.proto'));
  write(`${area}.ts`, [
    ...modules.map((name) => `export * from './nythronix/${area}/v1/${name}.ts';`),
    // Each file with a stream exports a type of this name, so the index needs its own.
    'export type ServerStreamingMethodResult<Response> = AsyncIterable<Response>;',
  ]);
}

write('contracts.ts', [
  `import type { Access, Rules } from './common.ts';`,
  `export interface MethodContract { area: string; access: Partial<Access>; requestType: string; requestStream: boolean; responseStream: boolean }`,
  `export interface FieldContract { name: string; key: string; shape: 'single' | 'list' | 'map'; isEnum: boolean; messageType?: string; rules: Partial<Rules> }`,
  `export const methodContracts = new Map<string, MethodContract>(${JSON.stringify(files.flatMap(methodContracts))});`,
  `export const messageContracts = new Map<string, FieldContract[]>(${JSON.stringify(files.flatMap(messageContracts))});`,
]);

const descriptorSet = buf('build', '--as-file-descriptor-set', '-o', '-').toString('base64');
write('descriptorSet.ts', [`export const descriptorSetBase64: string = '${descriptorSet}';`]);
