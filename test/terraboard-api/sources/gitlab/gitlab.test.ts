import { describe, expect, it } from 'vitest';
import { LOCK, openWith } from '../../../support/backends/backend.js';
import { startGitLab } from '../../../support/backends/gitlab.js';
import { conformance, FIRST } from '../conformance.js';

describe('gitlab source, on a stand-in', async () => {
  const gitlab = await startGitLab();

  conformance(() => gitlab, { permission: 'read_api', workspaces: false });

  async function twoProjects(more = {}) {
    const area = await gitlab.area();
    for (const project of ['bank/web', 'bank/db']) await area.write(project, 'prod', FIRST);
    return { area, source: await openWith({ ...area.settings, ...more }) };
  }

  const states = [{ path: 'bank/web/prod' }];

  it.each([
    ['reporter', /project bank\/db: .*403.*Developer/],
    ['none', /project bank\/db: .*Project Not Found/],
  ] as const)('reports a named project in which its role is %s as a gap', async (role, cause) => {
    const { area, source } = await twoProjects({ projects: ['bank/web', 'bank/db'] });
    area.projects.get('bank/db')!.role = role;
    expect(await source.list()).toMatchObject({ states, gaps: [expect.stringMatching(cause)] });
  });

  it('tells a lost role from deleted states in a project that it found itself', async () => {
    const { area, source } = await twoProjects();
    await source.list();
    const project = area.projects.get('bank/db')!;
    project.role = 'reporter';
    expect(await source.list()).toMatchObject({ states, gaps: [expect.stringContaining('403')] });
    Object.assign(project, { role: 'developer', states: [] });
    expect(await source.list()).toMatchObject({ states, gaps: [] });
  });

  it('gives the author of the latest version, and of no other', async () => {
    const { area, source } = await twoProjects();
    const path = await area.write('bank/web', 'prod', FIRST, 'lee');
    expect([(await source.read(path))!.author, (await source.read(path, '1'))!.author]).toEqual(['lee', undefined]);
    expect((await source.versions(path, 2)).map(({ author }) => author)).toEqual(['lee', undefined]);
  });

  it('reads a state whose author the token may not see, and does not take the holder of its lock for one', async () => {
    const { area, source } = await twoProjects();
    await area.lock('bank/db/prod');
    expect(await source.read('bank/db/prod')).toMatchObject({ version: '1', author: undefined });
  });

  it('shows no id for a lock, since GitLab tells it only to one who tries to lock', async () => {
    const { area, source } = await twoProjects();
    await area.lock('bank/db/prod');
    expect((await source.state('bank/db/prod'))!.lock).toEqual({ who: LOCK.Who, created: LOCK.Created });
  });

  it('fails if the token sees no state anywhere', async () => {
    await expect((await openWith((await gitlab.area()).settings)).list()).rejects.toThrow(
      'sees no project with a state',
    );
  });

  it('does not use the partial data beside a GraphQL error, nor repeat the token from it', async () => {
    const { area, source } = await twoProjects();
    const data = { projects: { nodes: [], pageInfo: { hasNextPage: false, endCursor: null } } };
    area.gateway.instead = (_, response) =>
      response.end(JSON.stringify({ data, errors: [{ message: 'Timeout for gitlab-token' }] }));
    await expect(source.list()).rejects.toMatchObject({
      message: expect.stringContaining('Timeout for (sensitive)'),
      retry: {},
    });
  });
});
