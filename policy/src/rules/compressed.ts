import { atMost, files, refuse, text, type Call, type Finding, type ReadRule } from '../reads/rule.ts';
import { reason } from '../reasons.ts';

function listedArchive(call: Call): Finding {
  const [, first = '', ...rest] = call.argv;
  // `tar tvf a.tar` is the old style: the first word is options, though it has no dash.
  const isOldStyleList = /^[vzjJ]*t[vzjJ]*f[vzjJ]*$/.test(first) && !rest[0]?.startsWith('-');
  if (!(first.startsWith('-') ? call.has('-t') : isOldStyleList)) return refuse(reason('policy.tar.list'));
  const isRemote = rest.concat(first).some((word) => /^[^/]*:/.test(word));
  return isRemote ? refuse(reason('policy.tar.remote'), 'network') : {};
}

/** Compressed files and archives, printed or listed but never unpacked. */
export const compressed: ReadRule[] = [
  {
    program: 'zcat bzcat xzcat zstdcat lz4cat',
    needs: ['logs'],
    options: '-f -q',
    operands: files,
    reads: ['zcat -f /var/log/syslog*'],
  },
  {
    program: 'gzip gunzip xz unxz bzip2 bunzip2 zstd',
    options: '-c,--stdout,--to-stdout -t,--test -l,--list -d,--decompress -v,--verbose -q,--quiet',
    needsOneOf: '-c -t -l',
    operands: files,
    // Of several modes the last one counts, so `-t -d` unpacks.
    inspect: (call) => (call.has('-d') && !call.has('-c') ? refuse(reason('policy.unpack')) : {}),
    // The agent hands a file over as a link in /dev/fd, which zstd follows only when forced.
    harden: (call) => {
      const isForced = call.argv[0]?.endsWith('zstd') && call.has('-c') && !call.argv.includes('--');
      return [...call.argv, ...(isForced ? ['-f'] : [])];
    },
    reads: ['gzip -dc a.gz', 'gunzip -l a.gz', 'xz -t a.xz'],
    asks: {
      'gzip a.log': ['filesystem'],
      'gunzip -v a.gz': ['filesystem'],
      'xz -td a.xz': ['filesystem'],
      'gzip -c .env': ['secret'],
    },
  },
  {
    program: 'tar',
    options:
      '-t,--list -v,--verbose -z,--gzip -j,--bzip2 -J,--xz --zstd -f,--file= --wildcards --exclude= --numeric-owner',
    operands: text,
    inspect: listedArchive,
    reads: ['tar -tzvf backup.tgz', 'tar tvf backup.tar', 'tar --list --file=a.tar etc/'],
    asks: {
      'tar -xf a.tar -C /': ['filesystem'],
      'tar xf t': ['filesystem'],
      'tar czf /tmp/a.tgz /etc': ['secret', 'filesystem'],
      'tar -tf a.tar --checkpoint-action=exec=id': ['filesystem', 'shell'],
      'tar -tf host:a.tar': ['network', 'filesystem'],
    },
  },
  {
    program: 'unzip',
    options: '-l -t -v -q',
    optionsFirst: true,
    needsOneOf: '-l -t -v',
    operands: atMost(1, text),
    reads: ['unzip -l app.jar'],
    asks: { 'unzip a.zip -l': ['filesystem'] },
  },
  { program: 'zipinfo', options: '-1 -l -h -t', operands: text, reads: ['zipinfo -1 a.zip'] },
];
