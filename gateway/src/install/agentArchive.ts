import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGzip } from 'node:zlib';

/** Long enough for a whole fleet to install from one copy. */
const KEPT_MS = 10 * 60_000;
const GZIP_OPTIONS = { level: 3, chunkSize: 2 ** 20 };

/** A tar archive of files, made when it is asked for. The same files give the same bytes at every replica. */
export class AgentArchive {
  /** Gives each file's name in the archive, by its path. */
  readonly #list: () => Promise<Record<string, string>>;
  #names: Record<string, string> = {};
  #versions = '';
  #checksum?: Promise<string>;
  #gzipped?: Promise<Buffer>;
  #forgetting?: NodeJS.Timeout;

  constructor(list: () => Promise<Record<string, string>>) {
    this.#list = list;
  }

  /** The SHA-256 of the archive before compression, which is quick to work out and does not depend on zlib. */
  async checksum(): Promise<string> {
    await this.#forgetIfChanged();
    return (this.#checksum ??= this.#make(async (tar) => {
      const hash = createHash('sha256');
      for await (const chunk of tar) hash.update(chunk as Buffer);
      return hash.digest('hex');
    }));
  }

  async gzipped(): Promise<Buffer> {
    await this.#forgetIfChanged();
    clearTimeout(this.#forgetting);
    this.#forgetting = setTimeout(() => (this.#gzipped = undefined), KEPT_MS).unref();
    return (this.#gzipped ??= this.#make((tar) => buffer(tar.compose(createGzip(GZIP_OPTIONS)))));
  }

  async #forgetIfChanged(): Promise<void> {
    this.#names = await this.#list();
    const files = await Promise.all(Object.keys(this.#names).map((path) => stat(path)));
    const versions = files.map(({ ctimeMs }) => ctimeMs).join();
    if (versions !== this.#versions) this.#checksum = this.#gzipped = undefined;
    this.#versions = versions;
  }

  async #make<Result>(consume: (tar: Readable) => Promise<Result>): Promise<Result> {
    try {
      const { create } = await import('tar');
      const tar = create(
        {
          portable: true,
          noMtime: true,
          follow: true,
          preservePaths: true,
          maxReadSize: 2 ** 20,
          onWriteEntry: (entry) => {
            entry.path = this.#names[entry.path]!;
            entry.stat!.mode = 0o100755;
          },
        },
        Object.keys(this.#names),
      );
      return await consume(Readable.from(tar));
    } catch (error) {
      this.#versions = ''; // A failure is not kept.
      throw error;
    }
  }
}
