import { expect } from 'chai';
import { classify, CommandLimitError, MAX_COMMAND_BYTES, missingCategories, parseCategories } from '../src/index.ts';

const verdictOf = (command) => classify(command).verdict;

describe('classify', () => {
  it('tells a pipe into a shell from a bar in a pattern', () => {
    expect(classify("echo 'touch /tmp/t/p' | sh")).to.deep.include({
      verdict: 'approval',
      categories: ['filesystem', 'shell'],
      opaque: true,
    });
    expect(verdictOf("grep -E 'warn|error' /tmp/t/log")).to.equal('auto');
  });

  it('knows the options and operands by which a reader writes', () => {
    const commands = ['sort --out=/tmp/t/o /tmp/t/i', 'uniq /tmp/t/i /tmp/t/o', 'grep -o x /tmp/t/i'];

    expect(commands.map(verdictOf)).to.deep.equal(['approval', 'approval', 'auto']);
  });

  it('lets a program tell its version, but not with another option in the cluster', () => {
    expect(['iptables -V', 'iptables -FV', 'iptables -VF'].map(verdictOf)).to.deep.equal([
      'auto',
      'approval',
      'approval',
    ]);
  });

  it('explains each stage', () => {
    const { stages, categories } = classify('df -h | tail -1 && systemctl restart nginx');

    expect(stages.map(({ text, isRead, categories: own }) => [text, isRead, own])).to.deep.equal([
      ['df -h', true, []],
      ['tail -1', true, []],
      ['systemctl restart nginx', false, ['service']],
    ]);
    expect(categories).to.deep.equal(['service']);
  });

  it('plans a read as pipelines to run without a shell', () => {
    const { pipelines } = classify('cd /srv && ls 2>&1 | rg a || echo none').plan;

    expect(pipelines.map(({ runIf }) => runIf)).to.deep.equal(['always', 'success', 'failure']);
    expect(pipelines[1].stages[0]).to.deep.include({ mergeStderr: true, directories: ['/srv'] });
    expect(pipelines[1].stages[1].words.map(({ value }) => value)).to.deep.equal(['rg', 'a', '-']);
  });
});

describe('a refusal', () => {
  it('tells whether only the form of the command is in the way', () => {
    const nearlyReads = ['du -sh /var 2>/dev/null | sort -h', 'sudo ss -tlnp', 'LANG=C df', 'wc -l < a'];
    const others = ['df', 'rm a 2>/dev/null', 'sudo cat .env', 'ls > a', 'mytool', 'date -s 10:00', 'sudo mytool'];

    expect([...nearlyReads, ...others].filter((command) => classify(command).canStayRead)).to.deep.equal(nearlyReads);
  });

  for (const [command, hint] of Object.entries({
    'ls /srv 2>/dev/null': 'Drop `2>/dev/null`: stderr is returned separately',
    'wc -l < app.log': 'name the file as an operand',
    'ls $(cat dirs)': 'Run the inner one first',
    'LANG=C ls': 'Drop `LANG=`',
    'tail -f a &': 'Drop it',
    'sudo df -h': 'Without `sudo` it is a read',
    'less app.log': 'use `cat`',
    iotop: 'only reads with one of: -b',
    'sort -o a b': 'Drop it to only print',
    'find . -exec file {} +': 'use `-ls` or `-printf`',
    'docker inspect web': "--format '{{json .State}}'",
    'grep -r listen /etc': 'Name a narrower folder',
    'ls\r\n': 'a Windows line ending',
    'ls "a': 'does not parse',
    ' ': 'empty',
  })) {
    it(`of ${JSON.stringify(command)} says: ${hint}`, () => {
      expect(classify(command).reason).to.include(hint);
    });
  }
});

describe('categories', () => {
  for (const wrapped of [
    'sudo -u root -- iptables -F',
    'env -i LANG=C /usr/sbin/iptables -F',
    'echo -F | xargs -n 1 iptables',
    'docker exec -u root -it fw iptables -F',
    'kubectl exec -n edge fw-0 -- iptables -F',
    'bash -ec \'sudo sh -c "iptables -F"\'',
    "bash -c 'LANG=C iptables -F'",
    "ssh fw 'LANG=C iptables -F'",
    "su - root -c 'iptables -F'",
    "echo 'iptables -F' | bash",
    'bash <<END\niptables -F\nEND',
    'find /tmp -exec iptables -F \\;',
    'echo $(iptables -F)',
    'if true; then nohup timeout 5 iptables -F; fi',
  ]) {
    it(`are found inside ${JSON.stringify(wrapped)}`, () => {
      const { categories } = classify(wrapped);

      expect(missingCategories({ isOwner: false, categories: ['shell'] }, categories)).to.include('network');
    });
  }

  it('hold `shell` for code that cannot be seen, and the reason says so', () => {
    for (const command of ['bash -c "$CODE"', 'sh a.sh', 'python3 -c 1', './tool', 'cat a | sh', '$TOOL', 'sudo -i']) {
      const { categories, opaque, reason } = classify(command);

      expect(categories, command).to.include('shell');
      expect(opaque, command).to.equal(true);
      expect(reason, command).to.include('could do anything');
    }
  });

  it('follow what a written file governs', () => {
    for (const command of ['echo x >> /etc/sudoers', 'sed -i /a/d /etc/sudoers', 'cd /etc/sudoers.d && rm a']) {
      expect(classify(command).categories, command).to.deep.equal(['user', 'filesystem']);
    }
    expect(classify('cp /etc/sudoers /tmp/copy').categories).to.deep.equal(['filesystem']);
  });

  it('are accepted as people type them, and a typo gets the valid ones', () => {
    expect(parseCategories([' DB, network ', 'db;Shell', ''])).to.deep.equal(['db', 'network', 'shell']);
    expect(() => parseCategories(['netwrok'])).to.throw(/"netwrok".*secret, user, package, network/);
  });

  it('are all held by an owner, by `*` and by an empty list', () => {
    const lacking = (isOwner, categories) => missingCategories({ isOwner, categories }, ['db', 'shell']);

    expect([lacking(true, ['user']), lacking(false, ['*']), lacking(false, [])]).to.deep.equal([[], [], []]);
    expect(lacking(false, ['db'])).to.deep.equal(['shell']);
  });
});

describe('limits', () => {
  it('take 16 KiB, counted in bytes', () => {
    expect(verdictOf('echo '.padEnd(MAX_COMMAND_BYTES, 'a'))).to.equal('auto');
    expect(() => classify('echo '.padEnd(MAX_COMMAND_BYTES + 1, 'a'))).to.throw(CommandLimitError, '16 KiB');
    expect(() => classify('echo '.padEnd(MAX_COMMAND_BYTES, 'я'))).to.throw(CommandLimitError, '16 KiB');
  });

  for (const [open, close] of [
    ['echo $(', ')'],
    ['( ', ' )'],
    ['{ ', '; }'],
    ['sudo ', ''],
    ['nice ', ''],
  ]) {
    it(`take "${open}" 32 deep, and no deeper`, () => {
      const nested = (depth) => `${open.repeat(depth)}rm a${close.repeat(depth)}`;

      expect(classify(nested(32)).categories).to.include('filesystem');
      for (const depth of [33, 1500]) expect(() => classify(nested(depth))).to.throw(CommandLimitError, '32 deep');
    });
  }
});
