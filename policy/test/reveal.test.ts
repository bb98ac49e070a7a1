import { expect } from 'chai';
import { classify, reveal, revealAsText } from '../src/index.ts';
import { revealProseAsText } from '../src/reveal.ts';

describe('reveal', () => {
  it('shows U+200B and U+202E in a file name as escapes, and the command is not a read', () => {
    const command = 'cat a\u200Bb\u202Etxt.sh';

    expect(revealAsText(command)).to.equal('cat a\\u{200B}b\\u{202E}txt.sh');
    expect(reveal(command).flatMap(({ suspicious }) => suspicious ?? [])).to.deep.equal(['invisible', 'direction']);
    expect(classify(command).verdict).to.equal('approval');
  });

  it('shows controls, odd spaces and look-alikes', () => {
    expect(revealAsText('a\r\u001B[2K')).to.equal('a\\u{000D}\\u{001B}[2K');
    expect(revealAsText('rm\u00A0\u2013rf \u2215')).to.equal('rm\\u{00A0}\\u{2013}rf \\u{2215}');
    expect(revealAsText('ls /\u0435tc \uFF52m a\u{E0041}')).to.equal('ls /\\u{0435}tc \\u{FF52}m a\\u{E0041}');
    expect(revealAsText('\u0441\u0440 a b')).to.equal('\\u{0441}\\u{0440} a b');
  });

  it('shows only what is hidden in prose', () => {
    const prose = '⚠️ Диск у web-1 полон — а nginx с логами… It’s “safe”:\n\t5\u00A0GB 👩🏽‍💻';

    expect(revealProseAsText(prose)).to.equal(prose);
    expect(revealProseAsText('a\u202Eb\u200D\u001B\r\u{E0041}\u2028c\uFE0F')).to.equal(
      String.raw`a\u{202E}b\u{200D}\u{001B}\u{000D}\u{E0041}\u{2028}c\u{FE0F}`,
    );
  });

  it('leaves ordinary text in any language alone', () => {
    const command = "grep 'ошибка café 数据库' app.log\n\tls";

    expect(reveal(command)).to.deep.equal([{ text: command }]);
  });
});
