import { expect } from 'chai';
import { revealAsText } from '../src/reveal.ts';

describe('the look-alike alarm', () => {
  for (const name of ['файл-с-отчётом.txt', 'отчёт_о_сбое.log', '/srv/у-клиента/план-А.md', 'а-у-нас-сбой']) {
    it(`leaves the Russian name ${name} alone`, () => {
      expect(revealAsText(`cat ${name}`)).to.equal(`cat ${name}`);
    });
  }

  for (const command of [
    'ср файл b',
    'bash -с отчёт',
    'cat /еtc/файл',
    'cat отчёт-с-app',
    'cat отчёт.с',
    'cat /отчёт/орс',
  ]) {
    it(`marks ${command}`, () => {
      expect(revealAsText(command)).to.include('\\u{04');
    });
  }
});
