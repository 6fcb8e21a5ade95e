import { ROUTES } from '@crowsnest/contracts';
import type { ApiClient } from '../client/api-client';
import type { DemoGithub } from './demo-github';
import { OWNER } from './fleet';
import type { Project } from './projects';

const RADARS = { 'Local models': 'demo-labs/', 'Developer tools': 'demo-tools/' };

export async function seedRadars(admin: ApiClient, projects: readonly Project[], github: DemoGithub): Promise<void> {
  // The last is left for the visitor to add.
  const tracked = projects.slice(0, -1);
  let id = '';
  for (const [name, prefix] of Object.entries(RADARS)) {
    ({ id } = await admin.call(ROUTES.createRadar, { body: { name } }));
    for (const project of tracked)
      if (project.name.startsWith(prefix)) await admin.call(ROUTES.addRadarRepo, { id, body: { repo: project.name } });
  }
  github.showsNewReleases = true;
  await Promise.all(tracked.map((project) => admin.call(ROUTES.refreshRepository, { id: String(project.id) })));
  await admin.call(ROUTES.addRadarRepo, { id, body: { repo: `${OWNER}/checkout` } });
  await admin.call(ROUTES.createRadar, { body: { name: 'Taking off', source: { search: 'topic:demo', limit: 5 } } });
  await admin.call(ROUTES.syncStarred, { body: { login: 'demo' } });
}
