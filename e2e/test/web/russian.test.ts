import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { button, card, goTo, openCabinet, pick, row, say, sees, submit, timeline } from '@nythronix/e2e/browser';
import { eventually } from '@nythronix/e2e/eventually';
import { sharedMesh } from '@nythronix/e2e/mesh';
import { callTool, runCommand } from '@nythronix/e2e/scriptedModel';
import { temporaryFolder } from '@nythronix/e2e/temporaryFolder';
import { WorkerServiceDefinition } from '@nythronix/proto/chat';
import { expect } from 'chai';

describe('the cabinet in Russian, by its labels', () => {
  let organization, page, workers, preset;
  const dialog = () => page.getByRole('dialog');
  const header = () => page.locator('header').first();
  const worker = async () => (await workers.getWorker({ worker: 'дежурный' })).worker;

  before(async () => {
    const mesh = await sharedMesh({ web: true });
    organization = await mesh.newOrganization();
    workers = organization.owner.client(WorkerServiceDefinition);
    preset = (await workers.listPresets({})).presets[0];
    [page] = await Promise.all([
      openCabinet(mesh, organization.owner, { locale: 'ru' }),
      organization.addMachine({ name: 'web-1' }),
    ]);
  });

  after(async () => {
    for (const { id } of (await workers.listWorkers({})).workers) {
      await workers.setDesiredState({ worker: id, desiredState: 'DESIRED_STATE_STOPPED' });
    }
  });

  it('creates a worker with skills, a zone and a memory mode', async () => {
    await goTo(page, 'Воркеры');
    await button(page, 'Создать').click();
    await dialog().getByLabel('имя').fill('дежурный');
    await dialog().getByLabel('скилы').selectOption(preset.name);
    await dialog().getByLabel('зона ответственности').fill('Веб-серверы');
    expect(await dialog().getByLabel('Общая — по всем каналам воркера').isChecked()).to.equal(true);
    await dialog().getByLabel('Изолированная — по каждому каналу').check();
    await submit(page, 'Создать');

    await sees(row(page, 'дежурный'), 'Веб-серверы');
    expect(await worker()).to.include({ memoryScope: 'MEMORY_SCOPE_CHANNEL', desiredState: 'DESIRED_STATE_STOPPED' });
    expect((await worker()).settings).to.include({ presetId: preset.id, zone: 'Веб-серверы' });
  });

  it('adds it to a channel, where it is offline until it is started', async () => {
    await page.getByRole('link', { name: 'Чат' }).click();
    await pick(button(page, '+ добавить воркера'), 'дежурный');
    await sees(header(), 'воркер офлайн');

    await goTo(page, 'Воркеры');
    await button(page, 'Запустить').click();
    await button(page, 'Остановить').waitFor();

    await goTo(page, 'general');
    await sees(header(), 'воркер онлайн');
  });

  it('approves one card and rejects another', async () => {
    const folder = temporaryFolder();
    const [approved, rejected] = [join(folder, 'да'), join(folder, 'нет')];
    organization.model.script(
      runCommand('web-1', `touch ${approved}`, 'Нужен файл.'),
      runCommand('web-1', `touch ${rejected}`),
      callTool('remember', { note: 'Логи лежат в /srv.' }),
      'Готово.',
    );
    await say(page, '@дежурный создай файлы');

    for (const label of ['нужно подтверждение', 'Команда, которая выполнится', 'Зачем', 'выполнится на']) {
      await card(page, approved).getByText(label, { exact: true }).waitFor();
    }
    await sees(header(), 'воркер работает…');
    await button(card(page, approved), 'Подтвердить').click();
    await button(card(page, rejected), 'Отклонить').click();

    await sees(timeline(page), 'Задача выполнена · изменений: 1');
    expect([approved, rejected].map(existsSync)).to.deep.equal([true, false]);
  });

  it('holds a message during a pause, and answers it afterwards', async () => {
    await button(header(), 'Пауза').click();
    await sees(header(), 'на паузе');
    const askedBefore = organization.model.requests.length;
    organization.model.script('Я снова здесь.');
    await say(page, 'Ты тут?');
    await sees(timeline(page), 'дежурный здесь на паузе');
    expect(organization.model.requests).to.have.length(askedBefore);

    await button(header(), 'Продолжить').click();

    await sees(timeline(page), 'Я снова здесь.');
  });

  it('stops a task, which withdraws its card', async () => {
    const file = join(temporaryFolder(), 'стоп');
    organization.model.script(runCommand('web-1', `touch ${file}`));
    await say(page, 'Ещё один файл');
    await card(page, file).waitFor();

    await button(header(), 'Стоп').click();

    await sees(card(page, file), 'отозвано');
    await sees(card(page, file), 'Задачу остановили.');
    await sees(timeline(page), 'Задачу остановил(а)');
  });

  it('words why a worker gave up', async () => {
    organization.model.script({ error: { status: 401, message: 'Bad key.' } });
    await say(page, 'Что с ключом?');
    await sees(timeline(page), /Проверьте LITELLM_API_KEY/);
  });

  it("restarts the worker's process", async () => {
    const { epoch } = await worker();
    await button(header(), 'Рестарт').click();
    await sees(timeline(page), 'перезапустил(а) дежурный');
    await eventually(async () => (await worker()).epoch > epoch);
    await sees(header(), 'воркер онлайн');
  });

  it("shows the worker's token use and notes, and corrects a note", async () => {
    await pick(header().getByRole('button', { name: /^дежурный/ }), 'Открыть воркера');
    await page
      .getByRole('img', { name: /Ответ: [1-9]/ })
      .first()
      .waitFor();
    await sees(page, 'Логи лежат в /srv.');

    await button(page, 'Исправить').click();
    await dialog().getByLabel('Заметка').fill('Логи лежат в /var/log.');
    await submit(page, 'Сохранить');

    await sees(page, 'Логи лежат в /var/log.');
    await sees(page, 'исправлена');
  });

  it('stops the worker, and removes it from the channel', async () => {
    await button(page, 'Остановить').click();
    await goTo(page, 'general');
    await sees(header(), 'воркер офлайн');

    await pick(header().getByRole('button', { name: /^дежурный/ }), 'убрать из канала');

    await header().getByText('дежурный').waitFor({ state: 'detached' });
  });

  it('creates a channel with a worker from a preset, renames it, archives it and restores it', async () => {
    await button(page, 'Новый канал').click();
    await dialog().getByLabel('Название').fill('инциденты');
    await dialog().getByLabel('Пресет воркера').selectOption(preset.name);
    await submit(page, 'Создать');
    await sees(header(), /воркер (онлайн|офлайн)/);

    await pick(button(page, 'Действия: #инциденты'), 'Переименовать');
    await dialog().getByLabel('Название').fill('аварии');
    await submit(page, 'Сохранить');
    await pick(button(page, 'Действия: #аварии'), 'Архивировать');
    await submit(page, 'Архивировать');
    await button(page, 'Восстановить').click();

    await sees(timeline(page), 'восстановил(а) канал');
  });

  it('words a refusal, with what it names', async () => {
    await button(page, 'Новый канал').click();
    await dialog().getByLabel('Название').fill('аварии');
    await button(dialog(), 'Создать').click();
    await sees(dialog(), 'Канал «аварии» уже есть. Выберите другое название.');
    await page.keyboard.press('Escape');

    await goTo(page, 'general');
    await say(page, '/run @db-9 uptime');
    await sees(timeline(page), 'Команда /run не выполнена. Машины «db-9» нет.');
  });

  it("words the policy's reasons, with no backticks and no alarm at a Russian name", async () => {
    const file = join(temporaryFolder(), 'файл-с-отчётом.txt');
    await say(page, `/run @web-1 rm ${file}`);

    await card(page, file).waitFor();
    const text = await card(page, file).textContent();
    expect(text)
      .to.include('rm может изменить файлы или диски.')
      .and.not.match(/`|\\u\{/);
  });

  it("sets an operator's approval categories", async () => {
    const { email } = await organization.invite();
    await goTo(page, 'Операторы');
    await sees(row(page, email), 'может подтверждать всё');

    await pick(row(page, email).getByRole('button'), 'Изменить');
    await dialog().getByRole('group', { name: 'Апрув: категории' }).getByLabel('db').check();
    await submit(page, 'Сохранить');

    await row(page, email).getByRole('cell', { name: /^db$/ }).waitFor();
  });
});
