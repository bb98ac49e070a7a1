import { expect } from 'chai';
import { judgeReply } from '../src/task/judgeReply.ts';

const kindOf = (text: string) =>
  judgeReply({ text, calls: [], fields: {}, isCut: false, isFiltered: false }, ['edit_file', 'run_command'], []).kind;

describe('a reply with no calls', () => {
  for (const text of [
    'Done:\n- edit_file (nginx.conf): applied',
    'edit_file(nginx.conf) was applied',
    'The log says `panic in <function=main>`.',
    'The log holds a stray <tool_call> tag and [TOOL_CALLS] too.',
  ]) {
    it(`is an answer: ${JSON.stringify(text)}`, () => expect(kindOf(text)).to.equal('reply'));
  }

  for (const text of [
    '<tool_call>\n{"name": "bash", "arguments": {}}\n</tool_call>',
    '<tool_call>run_command\n<arg_key>command</arg_key>',
    '[TOOL_CALLS]run_command[ARGS]{}',
    '<function=run_command>{"command": "df"}</function>',
    '{"name": "run_command", "parameters": {}}',
    'I will look.\n```\nrun_command(machine="web-1", command="df")\n```',
    '[run_command(command="df")]',
    'run_command {"command": "df"}',
  ]) {
    it(`is a call written as text: ${JSON.stringify(text)}`, () => expect(kindOf(text)).to.equal('correction'));
  }
});

describe('a reply that repeats a call', () => {
  const callsOf = (...calls: [id: string, command: string][]) => {
    const given = calls.map(([id, command]) => ({
      id,
      name: 'run',
      arguments: JSON.stringify({ command }),
      fields: {},
    }));
    return judgeReply({ text: '', calls: given, fields: {}, isCut: false, isFiltered: false }, ['run'], []).calls;
  };

  it('holds it once if the id is the same too', () => {
    expect(callsOf(['a', 'rm x'], ['a', 'rm x'], ['b', 'df'], ['a', 'rm x']).map(({ id }) => id)).to.deep.equal([
      'a',
      'b',
    ]);
  });

  it('makes it again only after another call', () => {
    const calls = callsOf(['a', 'df'], ['', 'rm x'], ['', 'rm x'], ['c', 'rm x'], ['d', 'df']);
    expect(calls.map(({ fault }) => Boolean(fault))).to.deep.equal([false, false, true, true, false]);
  });
});
