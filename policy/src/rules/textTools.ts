import { atMost, files, text, type ReadRule } from '../reads/rule.ts';
import { reason } from '../reasons.ts';

/** Programs that print files or their input, whole or reshaped. */
export const textTools: ReadRule[] = [
  {
    program: 'cat',
    needs: ['logs'],
    syntax: 'gnu',
    options:
      '-A,--show-all -b,--number-nonblank -e -E,--show-ends -n,--number -s,--squeeze-blank -t -T,--show-tabs -u -v',
    operands: files,
    reads: ['cat /etc/os-release', 'cat -An /etc/*release', '/bin/cat /etc/{hosts,fstab}'],
    asks: { 'cat /etc/shadow': ['secret'], 'cat a > b': ['filesystem'] },
  },
  {
    program: 'tac',
    needs: ['logs'],
    options: '-b,--before -r,--regex -s,--separator=',
    operands: files,
    reads: ['tac app.log'],
  },
  {
    program: 'head',
    needs: ['logs'],
    syntax: 'gnu',
    countOption: true,
    options: '-c,--bytes= -n,--lines= -q,--quiet,--silent -v,--verbose -z',
    operands: files,
    reads: ['head -20 a.log', 'head -n -5 a.log', 'head --li=3 a.log'],
    asks: { 'head -c 512 /dev/sda': ['secret'] },
  },
  {
    program: 'tail',
    needs: ['logs'],
    syntax: 'gnu',
    countOption: true,
    options: `-c,--bytes= -n,--lines= -f --follow[=] -F --retry --pid= -s,--sleep-interval= -q,--quiet,--silent -v,--verbose -z
      -0 -1 -2 -3 -4 -5 -6 -7 -8 -9`,
    operands: files,
    reads: ['tail -n +2 a.csv', 'tail -100f a.log', 'tail -F /var/log/nginx/*.log'],
    asks: { 'tail ~/.bash_history': ['secret'] },
  },
  {
    program: 'wc',
    needs: ['logs'],
    syntax: 'gnu',
    options: '-c,--bytes -m,--chars -l,--lines -L,--max-line-length -w,--words',
    operands: files,
    reads: ['wc -l a.log'],
  },
  {
    program: 'sort',
    syntax: 'gnu',
    options: `-b,--ignore-leading-blanks -d,--dictionary-order -f,--ignore-case -g,--general-numeric-sort -i -M,--month-sort
      -h,--human-numeric-sort -n,--numeric-sort -R,--random-sort -r,--reverse --sort= -V,--version-sort -c -C --check[=]
      -k,--key= -m,--merge -s,--stable -S,--buffer-size= -t,--field-separator= --parallel= -u,--unique -z --version`,
    writes: '-o,--output= -T,--temporary-directory=',
    runs: '--compress-program=',
    operands: files,
    reads: ['sort -t: -k3,3n /etc/passwd', 'sort -rh', 'sort -to a'],
    asks: {
      'sort --out=/tmp/t/o /tmp/t/i': ['filesystem'],
      'sort a -ro b': ['filesystem'],
      'sort --compress-prog=sh a': ['shell'],
    },
  },
  {
    program: 'uniq',
    needs: ['logs'],
    syntax: 'gnu',
    options: `-c,--count -d,--repeated -D --all-repeated[=] -f,--skip-fields= --group[=] -i,--ignore-case -s,--skip-chars=
      -u,--unique -w,--check-chars= -z`,
    operands: atMost(1, files),
    hint: reason('policy.uniq'),
    reads: ['uniq -c', 'uniq -f 1 access.log'],
    asks: { 'uniq /tmp/t/i /tmp/t/o': ['filesystem'], 'uniq *.log': ['other'], 'uniq .env': ['secret'] },
  },
  {
    program: 'cut',
    needs: ['logs'],
    syntax: 'gnu',
    options:
      '-b,--bytes= -c,--characters= -d,--delimiter= -f,--fields= --complement -s,--only-delimited --output-delimiter= -z',
    operands: files,
    reads: ["cut -d' ' -f1,4- a.log"],
    asks: { 'cut -d: -f2 /etc/shadow': ['secret'] },
  },
  {
    program: 'tr',
    options: '-c,-C,--complement -d,--delete -s,--squeeze-repeats -t',
    optionsFirst: true,
    operands: text,
    reads: ["tr -d '\\r'", "tr '\\0' ' '"],
  },
  {
    program: 'nl',
    needs: ['logs'],
    options: `-b,--body-numbering= -n,--number-format= -s,--number-separator= -w,--number-width=
      -v,--starting-line-number= -i,--line-increment=`,
    operands: files,
    reads: ['nl -ba a.conf'],
  },
  { program: 'rev', operands: files, reads: ['rev a'] },
  { program: 'paste', options: '-d,--delimiters= -s,--serial', operands: files, reads: ['paste -sd, -'] },
  {
    program: 'join',
    options: '-a= -e= -i,--ignore-case -j= -o= -t= -v= -1= -2= --header --check-order --nocheck-order',
    operands: files,
    reads: ['join -t, a b'],
  },
  {
    program: 'comm',
    options: '-1 -2 -3 --total --nocheck-order --check-order --output-delimiter=',
    operands: files,
    reads: ['comm -23 a b'],
  },
  { program: 'fold fmt', options: '-s -w,--width=', countOption: true, operands: files, reads: ['fold -sw 80 a'] },
  { program: 'expand unexpand', options: '-t,--tabs=', operands: files, reads: ['expand -t 4 a'] },
  {
    program: 'column',
    options: `-t,--table -s,--separator= -o,--output-separator= -c,--output-width= -x,--fillrows -N,--table-columns=
      -R,--table-right= -J,--json`,
    operands: files,
    reads: ['column -t -s, a.csv'],
  },
  {
    program: 'shuf',
    options: '-n,--head-count= -i,--input-range= -r',
    writes: '-o,--output=',
    operands: files,
    reads: ['shuf -n 5 a.log'],
    asks: { 'shuf -o a a': ['filesystem'] },
  },
  {
    program: 'numfmt',
    options: `--to= --from= --field= --header[=] --suffix= --padding= --format= --from-unit= --to-unit= --round=
      -d,--delimiter= --grouping`,
    operands: text,
    reads: ['numfmt --to=iec 123456'],
  },
  {
    program: 'od',
    options: `-A,--address-radix= -j,--skip-bytes= -N,--read-bytes= -t,--format= -v,--output-duplicates -w[=] -a -b
      -c -d -o -x`,
    operands: files,
    reads: ['od -An -tx1 -N16 a.bin'],
  },
  {
    program: 'hexdump hd',
    options: '-b -c -C,--canonical -d -o -x -v,--no-squeezing -n,--length= -s,--skip= -e=',
    operands: files,
    reads: ['hexdump -C -n 64 a'],
  },
  {
    program: 'xxd',
    syntax: 'words',
    options: '-a -b -e -i -p,-ps,-plain -u -r -c= -g= -l= -s=',
    optionsFirst: true,
    operands: atMost(1, files),
    hint: reason('policy.xxd'),
    reads: ['xxd -l 64 a.bin'],
    asks: { 'xxd -r a.hex a.bin': ['filesystem'] },
  },
  {
    program: 'strings',
    options: '-a,--all -f,--print-file-name -n,--bytes= -t,--radix= -e,--encoding=',
    countOption: true,
    // binutils reads more arguments from `@file`.
    operands: { kind: 'file', pattern: /^[^@]/ },
    reads: ['strings -n 8 /usr/bin/ls'],
    asks: { 'strings /proc/1/environ': ['secret'] },
  },
  {
    program: 'base64 base32',
    options: '-d,--decode -i,--ignore-garbage -w,--wrap=',
    operands: files,
    reads: ['echo aGk= | base64 -d'],
    asks: { 'base64 ~/.ssh/id_rsa': ['secret'] },
  },
  {
    program: 'md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum sum',
    options: '-b,--binary -t,--text --tag -c,--check --quiet --status --ignore-missing',
    operands: files,
    reads: ['sha256sum app.tar.gz', 'sha256sum -c SHA256SUMS'],
  },
  {
    program: 'iconv',
    options: '-f,--from-code= -t,--to-code= -c -l,--list',
    writes: '-o,--output=',
    values: { '-f': /^[\w-]+$/, '-t': /^[\w-]+(\/\/\w+)*$/ },
    operands: files,
    reads: ['iconv -f cp1251 -t utf-8 a.log'],
    asks: { 'iconv -o a b': ['filesystem'] },
  },
];
