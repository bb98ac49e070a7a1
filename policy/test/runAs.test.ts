import { expect } from 'chai';
import { runAsOf } from '../src/runAs.ts';

describe('the user that a command runs as', () => {
  for (const [command, user] of [
    ['truncate -s 0 app.log', 'nyx'],
    ['echo sudo', 'nyx'],
    ['sudo truncate -s 0 app.log', 'root'],
    ['echo 1 | /usr/bin/sudo -n tee a', 'root'],
    ['sudo sort -u a', 'root'],
    ['sudo -iu postgres psql', 'postgres'],
    ['sudo --user=www ls && sudo ls', 'root'],
    [`timeout 5 bash -c 'sudo ls'`, 'root'],
    ['echo $(doas id)', 'root'],
  ]) {
    it(`is ${user} for ${command}`, () => expect(runAsOf(command!, 'nyx')).to.equal(user));
  }
});
