import { readdirSync, readFileSync } from 'node:fs';
import { GAP, PLURAL_FORMS, translate } from '@nythronix/policy/phrase';
import { expect } from 'chai';
import { Metadata } from 'nice-grpc-common';
import { errorFromWire, unavailable } from '../src/common/errors.ts';
import { phrase, verbatim } from '../src/common/phrase.ts';
import { ENGLISH } from '../src/common/phrases/english.ts';
import { RUSSIAN } from '../src/common/phrases/russian.ts';
import { errorTrailers, wireMessage } from '../src/service/errorTrailers.ts';
import { validateRequest } from '../src/service/validateRequest.ts';

const inRussian = (said) => translate(said, RUSSIAN, 'ru');
const gapsOf = (wording) => new Set([...wording.matchAll(GAP)].map(([, name]) => name));
const overTheWire = (error) => errorFromWire(error.status, wireMessage(error), Metadata(errorTrailers(error)));
const root = new URL('../../', import.meta.url);
const filesMatching = (folders, pattern) =>
  folders.flatMap((folder) =>
    readdirSync(new URL(folder, root), { recursive: true, encoding: 'utf8' })
      .map((name) => `${folder}/${name}`)
      .filter((path) => path.endsWith('.ts') && pattern.test(readFileSync(new URL(path, root), 'utf8'))),
  );

describe('the catalogues', () => {
  it('word every key in both languages, with the same values', () => {
    expect(RUSSIAN).to.have.all.keys(Object.keys(ENGLISH));
    for (const [key, english] of Object.entries(ENGLISH)) {
      expect(gapsOf(RUSSIAN[key]), key).to.deep.equal(gapsOf(english));
      if (/[a-z]/i.test(english.replace(GAP, ''))) expect(RUSSIAN[key], key).to.match(/[а-яё]/i);
    }
  });

  it('give every plural the forms of its language', () => {
    for (const [language, catalogue] of Object.entries({ en: ENGLISH, ru: RUSSIAN })) {
      for (const [gap, , forms] of Object.values(catalogue).join('\n').matchAll(GAP)) {
        if (forms) expect(forms.split('|'), gap).to.have.length(PLURAL_FORMS[language].length);
      }
    }
  });

  it('list every area, and have no key in two of them', async () => {
    const folder = new URL('../src/common/phrases/', import.meta.url);
    const files = readdirSync(folder).filter((name) => !/\.ru\.ts$|^(english|russian)\.ts$/.test(name));
    const urls = [
      ...files.map((name) => new URL(name, folder)),
      ...filesMatching(['policy/src'], /= phraseMaker\(/).map((path) => new URL(path, root)),
    ];
    const modules = await Promise.all(urls.map(({ href }) => import(href)));
    // A function among the exports has no keys.
    const keys = modules.flatMap(Object.values).flatMap(Object.keys);
    expect(keys.sort()).to.deep.equal(Object.keys(ENGLISH).sort());
  });
});

describe('the sources', () => {
  it('give no error of a service in English alone', () => {
    const services = readdirSync(root).filter((name) => /^(gateway$|svc-)/.test(name));
    const inEnglish =
      /\b(invalid|notFound|alreadyExists|unauthenticated|forbidden|refused|conflict|exhausted|unavailable)\(\s*['`][^'`]+['`],\s*['"`]/;
    const folders = [...services.map((name) => `${name}/src`), 'kit/src/common', 'kit/src/service'];
    expect(filesMatching(folders, inEnglish)).to.deep.equal([]);
  });

  it('keep the Russian out of the agent and the CLI', () => {
    const folders = ['agent/src', 'cli/src', 'policy/src', 'kit/src'];
    expect(filesMatching(folders, /from '.*(\.ru|phrases\/russian)(\.ts)?'/)).to.deep.equal([
      'kit/src/common/phrases/russian.ts',
    ]);
  });
});

describe('a phrase', () => {
  it('takes the Russian plural that fits its number', () => {
    const said = [1, 3, 11, 21].map((count) => inRussian(phrase('notice.alert.held', { hook: 'prom', count })));
    expect(said.map((text) => text.replace('От prom всё ещё ', ''))).to.deep.equal([
      'активен 1 алерт.',
      'активны 3 алерта.',
      'активны 11 алертов.',
      'активен 21 алерт.',
    ]);
  });

  it('words the phrases inside it, and leaves values as they are', () => {
    const said = phrase('notice.run.refused', { message: [phrase('policy.all_reads'), verbatim('$& {message}')] });
    expect(said.text).to.equal('/run did not run. Every stage is a known read. $& {message}');
    expect(inRussian(said)).to.equal('Команда /run не выполнена. Каждый шаг — известное чтение. $& {message}');
  });

  it('stays English when its key is unknown or a value is missing', () => {
    for (const key of ['from.the_future', 'constructor', 'notice.worker.added']) {
      expect(inRussian({ ...verbatim('As it was said.'), key })).to.equal('As it was said.');
    }
  });

  it("travels with its error, whose code ends at the key's slash", () => {
    const error = overTheWire(unavailable('service.unavailable/no_answer', { details: 'сбой' }));
    expect(error).to.include({ code: 'service.unavailable', message: 'The server did not answer (сбой). Try again.' });
    expect(inRussian(error.phrase)).to.equal('Сервер не ответил (сбой). Повторите попытку.');
  });

  it('is refused in a request when it is nested too deeply', () => {
    const nested = (depth) => (depth === 0 ? verbatim('x') : phrase('sentences', { each: nested(depth - 1) }));
    const validate = (depth) => () => validateRequest('.nythronix.common.v1.Phrase', nested(depth));
    expect(validate(8)).not.to.throw();
    expect(validate(100)).to.throw('The request is nested more than 16 deep.');
  });

  it('is left out of trailers that it would make too large', () => {
    const error = overTheWire(unavailable('service.unavailable/no_answer', { details: 'я'.repeat(9000) }));
    expect(error.code).to.equal('service.unavailable');
    expect(inRussian(error.phrase)).to.match(/^The server did not answer/);
  });
});
