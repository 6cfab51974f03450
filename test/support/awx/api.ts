// The routes of the stand-in for AWX. Paths, statuses and fields are those of awx/api/ at commit e21dd0a.
import { isActive, isEnabled, type Controller, type Job, type Template } from './controller.js';

export type Answer = [status: number, body?: unknown];

const KABANG_USER = 7;
const NOT_FOUND: Answer = [404, { detail: 'Not found.' }];
const NOT_ALLOWED: Answer = [405, { detail: 'Method "POST" not allowed.' }];
const NOT_FILTERS = ['page', 'page_size', 'order_by', 'no_truncate'];

export function createRoutes(awx: Controller, prefix: string) {
  const kindOf = ({ nodes }: Template) => (nodes ? 'workflow_job_template' : 'job_template');
  const templateUrl = (template: Template) => `${prefix}${kindOf(template)}s/${template.id}/`;
  const jobUrl = (job: Job) => `${prefix}${job.type}s/${job.id}/`;

  /** Filters, orders and pages. As in AWX, a filter on a field that does not exist is refused. */
  function list(rows: any[], url: URL): Answer {
    const query = url.searchParams;
    for (const [key, value] of [...query].filter(([key]) => !NOT_FILTERS.includes(key))) {
      const [field, lookup] = key.split('__') as [string, string?];
      if (field === 'extra_vars') return [403, { detail: 'Filtering on extra_vars is not allowed.' }];
      if (rows.length > 0 && !rows.some((row) => field in row)) return [400, { detail: `No field named '${field}'.` }];
      const allowed = lookup === 'in' ? value.split(',') : [value];
      rows = rows.filter((row) => (lookup === 'gt' ? row[field] > +value : allowed.includes(String(row[field]))));
    }
    if (query.get('order_by') === '-id') rows = rows.toReversed();
    const [page, size] = [Number(query.get('page') ?? 1), Math.min(Number(query.get('page_size') ?? 25), 200)];
    query.set('page', String(page + 1));
    const next = page * size < rows.length ? url.pathname + url.search : null;
    return [200, { count: rows.length, next, results: rows.slice((page - 1) * size, page * size) }];
  }

  function showTemplate(template: Template) {
    const { id, name, inventory, asksLimit, asksVariables, asksInventory = false, jobType = 'run' } = template;
    return {
      id,
      name,
      type: kindOf(template),
      url: templateUrl(template),
      inventory,
      ask_limit_on_launch: asksLimit,
      ask_variables_on_launch: asksVariables,
      ask_inventory_on_launch: asksInventory,
      ...(!template.nodes && { job_type: jobType }),
      summary_fields: { organization: { name: template.organization }, user_capabilities: { start: true } },
    };
  }

  function showJob(job: Job) {
    const { id, type, status, template, limit } = job;
    return {
      id,
      type,
      status,
      url: jobUrl(job),
      name: template?.name ?? type,
      job_explanation: job.explanation ?? '',
      unified_job_template: template?.id ?? null,
      launch_type: job.launchType ?? 'manual',
      created_by: job.user,
      ...(template && { limit: limit || (type === 'job' ? '' : null), extra_vars: JSON.stringify(job.variables) }),
      ...(type === 'job' && { job_type: template!.jobType ?? 'run', job_slice_count: template!.slices ?? 1 }),
      ...(type === 'workflow_job' && { is_sliced_job: job.sliced }),
    };
  }

  function launch(template: Template, body: any): Answer {
    const missing = (template.variablesNeeded ?? []).filter((name) => !body.extra_vars?.[name]);
    if (missing.length > 0) return [400, { variables_needed_to_start: missing.map((it) => `'${it}' value missing`) }];
    const ignored = {
      ...(body.limit && !template.asksLimit && { limit: body.limit }),
      ...(body.extra_vars && !template.asksVariables && { extra_vars: body.extra_vars }),
    };
    // A workflow refuses what a job template ignores.
    const [refused] = template.nodes ? Object.keys(ignored) : [];
    if (refused) return [400, { [refused]: ['Field is not configured to prompt on launch.'] }];
    const job = awx.launch(template, body, KABANG_USER);
    return [201, { [job.type]: job.id, ignored_fields: ignored, ...showJob(job) }];
  }

  function ofTemplate(template: Template, route: string, url: URL, body: unknown): Answer {
    if (route === 'GET ') return [200, showTemplate(template)];
    if (route === 'POST launch') return launch(template, body);
    if (route === 'GET launch') {
      const passwords = template.nodes ? {} : { passwords_needed_to_start: [] };
      return [200, { variables_needed_to_start: template.variablesNeeded ?? [], ...passwords }];
    }
    if (route !== 'GET workflow_nodes' || !template.nodes) return NOT_FOUND;
    const nodes = template.nodes.map((step, id) => {
      const node = step === 'approval' ? undefined : 'template' in step ? step : { template: step, inventory: null };
      const type = node ? kindOf(node.template).replace('_template', '') : 'workflow_approval';
      return {
        id,
        inventory: node?.inventory ?? null,
        related: {
          unified_job_template: node ? templateUrl(node.template) : `${prefix}workflow_approval_templates/9/`,
        },
        summary_fields: { unified_job_template: { name: node?.template.name ?? 'Approve', unified_job_type: type } },
      };
    });
    return list(nodes, url);
  }

  function summaries({ events }: Job) {
    const stats = events.find(({ event }) => event === 'playbook_on_stats')?.event_data ?? {};
    return Object.keys(stats.processed ?? {}).map((host) => {
      const names = ['changed', 'dark', 'failures', 'ignored', 'ok', 'processed', 'rescued', 'skipped'];
      const counts = Object.fromEntries(names.map((name) => [name, stats[name]?.[host] ?? 0]));
      return { host_name: host, ...counts, failed: Boolean(counts.dark || counts.failures) };
    });
  }

  function ofJob(job: Job, route: string, url: URL): Answer {
    const processed = job.type === 'workflow_job' ? {} : { event_processing_finished: !isActive(job) && job.saved };
    if (route === 'GET ') return [200, { ...showJob(job), ...processed }];
    if (route === 'POST cancel') return isActive(job) ? (awx.cancel(job), [202]) : NOT_ALLOWED;
    if (route === 'GET workflow_nodes' && job.nodes) {
      const nodes = job.nodes.map(({ job: child, hasNext }, id) => ({
        id,
        job: child?.id ?? null,
        success_nodes: hasNext ? [id + 1] : [],
        related: child ? { job: jobUrl(child) } : {},
        summary_fields: child ? { job: { id: child.id, type: child.type, status: child.status } } : {},
      }));
      return list(nodes, url);
    }
    if (job.type !== 'job') return NOT_FOUND;
    if (route === 'GET job_host_summaries') return list(summaries(job), url);
    if (route !== 'GET job_events') return NOT_FOUND;
    const events = job.events.map((event, index) => ({
      ...event,
      counter: index + 1,
      host_name: event.event_data.host ?? '',
      failed: /failed|unreachable/.test(event.event) && !event.event_data.ignore_errors,
    }));
    return list(events, url);
  }

  /** An inventory has one source, with the same id and the name `kabang`. */
  function ofInventory(id: number, route: string, url: URL): Answer {
    const { hosts, groups, inputs } = awx.inventories.get(id)!;
    const summary = { user_capabilities: { start: true } };
    const source = { id, name: 'kabang', url: `${prefix}inventory_sources/${id}/`, summary_fields: summary };
    if (route === 'GET inventories/') return [200, { id, name: `Inventory ${id}`, kind: inputs ? 'constructed' : '' }];
    if (route === 'GET inventories/input_inventories')
      return list(
        (inputs ?? []).map((id) => ({ id })),
        url,
      );
    if (route === 'GET inventories/inventory_sources') return list([source], url);
    if (route === 'GET inventory_sources/') return [200, source];
    if (route === 'POST inventory_sources/update') {
      const job = awx.sync(id);
      return [202, { inventory_update: job.id, ...showJob(job) }];
    }
    if (route === 'GET inventories/groups') {
      const names = Object.keys(groups).filter((name) => name !== 'all' && name !== 'ungrouped');
      return list(
        names.map((name) => ({ name })),
        url,
      );
    }
    if (route !== 'GET inventories/hosts') return NOT_FOUND;
    const rows = [...hosts].map(([name, it]) => ({ name, enabled: isEnabled(it), variables: JSON.stringify(it) }));
    return list(rows, url);
  }

  /** An id, `name++organization`, or a job template's bare name, which gives the first that has it. */
  function findTemplate(resource: string, key: string) {
    const [name, organization] = key.split('++').map((part) => decodeURIComponent(part.replaceAll('[+]', '%2B')));
    const isNamed = (it: Template) =>
      it.name === name && (organization === undefined ? !it.nodes : it.organization === organization);
    return awx.templates.find((it) => `${kindOf(it)}s` === resource && (String(it.id) === key || isNamed(it)));
  }

  return function answer(method: string, url: URL, body: unknown): Answer {
    if (!url.pathname.endsWith('/')) return [301];
    const [resource = '', key = '', part = ''] = url.pathname.slice(prefix.length).split('/');
    if (resource === 'me') return list([{ id: KABANG_USER, username: 'kabang' }], url);
    if (resource === 'unified_jobs') return list([...awx.jobs.values()].map(showJob), url);
    if (resource.endsWith('job_templates')) {
      if (!key) return list(awx.templates.filter((it) => `${kindOf(it)}s` === resource).map(showTemplate), url);
      const template = findTemplate(resource, key);
      return template ? ofTemplate(template, `${method} ${part}`, url, body) : NOT_FOUND;
    }
    if (resource === 'inventories' || resource === 'inventory_sources') {
      return awx.inventories.has(+key) ? ofInventory(+key, `${method} ${resource}/${part}`, url) : NOT_FOUND;
    }
    const job = awx.jobs.get(+key);
    return job && `${job.type}s` === resource ? ofJob(job, `${method} ${part}`, url) : NOT_FOUND;
  };
}
