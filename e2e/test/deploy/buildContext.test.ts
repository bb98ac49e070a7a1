import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import dockerignore from '@balena/dockerignore';
import { CHECKOUT } from '@nythronix/deploy/build/checkout';
import { expect } from 'chai';
import { sourceFiles } from '../launcher/sourceRepository.ts';

const NOT_BUILT_FROM = /^(\.|bench\/|e2e\/|[\w-]+\/test\/|[^/]+\.md$|Dockerfile$|docker-compose\.yml$)/;

describe("the image's build context", () => {
  const rules = dockerignore().add(readFileSync(join(CHECKOUT, '.dockerignore'), 'utf8'));

  it('holds every source file', async () => {
    const sources = (await sourceFiles()).filter((path) => !NOT_BUILT_FROM.test(path));

    expect(sources).to.include('gateway/src/main.ts');
    expect(sources.filter((path) => rules.ignores(path))).to.eql([]);
  });

  it('holds no key, data folder or backup', () => {
    const secrets = ['.env', 'llm-profiles.json', 'litellm/config.yaml', '.nythronix/secrets.json', 'backup.tar.gz'];

    expect(rules.filter(secrets)).to.eql([]);
  });
});
