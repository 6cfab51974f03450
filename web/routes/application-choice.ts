// Which declaration of an application a link means. One that fits none, or several, opens none: a guess could show
// development to somebody who believes that it is production.
import type { Application, ApplicationDeclaration } from '../../fleet/catalog.js';
import { distinct } from '../../fleet/collections.js';
import { environmentText } from '../../fleet/phrases.js';
import { hostKey } from '../../core/model/declaration.js';

/** With none of these, the first declaration. */
export interface ApplicationLink {
  state?: string;
  address?: string;
  /** The declaration that this host joins. */
  host?: string;
  environment?: string;
  /** The hosts that join no declaration, in place of one. */
  unjoined?: boolean;
}

export interface Choice {
  readonly shown?: ApplicationDeclaration | 'unjoined';
  /** Why what is shown is not quite what the link names, or why nothing is. */
  readonly note?: string;
}

function inEnvironment({ declarations }: Application, environment: string | undefined): ApplicationDeclaration[] {
  return environment === undefined ? [] : declarations.filter(({ fields }) => fields.environment === environment);
}

function soleOf(candidates: readonly ApplicationDeclaration[], note: string): Choice {
  return { shown: candidates.length === 1 ? candidates[0] : undefined, note };
}

function byPlace(application: Application, { state, address, environment }: ApplicationLink): Choice {
  const fitting = environment === undefined ? application.declarations : inEnvironment(application, environment);
  const inState = fitting.filter((each) => each.state.id === state);
  const named = inState.find((each) => each.address === address);
  if (named) return { shown: named };
  const which = environment === undefined ? '' : ` for ${environmentText(environment)}`;
  const note = `The link names ${address ?? 'a declaration'} in ${state}, which does not declare it${which} any more.`;
  return soleOf(inState.length > 0 ? inState : inEnvironment(application, environment), note);
}

function byHost(application: Application, host: string, { state, environment }: ApplicationLink): Choice {
  const named = application.members.filter(
    ({ hostname, fields }) =>
      hostKey(hostname) === hostKey(host) && (environment === undefined || fields.environment === environment),
  );
  const inState = named.filter(({ declaration }) => declaration.state.id === state);
  const members = inState.length > 0 ? inState : named;
  const joined = distinct(members.map(({ join }) => join.applications[0] ?? ('unjoined' as const)));
  if (joined.length === 1) return { shown: joined[0] };
  if (joined.length > 1) return { note: `The link names the host ${host}, which joins several of its declarations.` };
  return soleOf(inEnvironment(application, environment), `The link names the host ${host}, which does not run it.`);
}

export function chooseDeclaration(application: Application, link: ApplicationLink): Choice {
  const { declarations, members } = application;
  if (link.unjoined) {
    const anyUnjoined = members.some(({ join }) => join.applications.length === 0);
    return anyUnjoined
      ? { shown: 'unjoined' }
      : { note: 'The link names hosts that join nothing, and there are none.' };
  }
  if (link.host !== undefined) return byHost(application, link.host, link);
  if (link.state !== undefined) return byPlace(application, link);
  if (link.environment === undefined) return { shown: declarations[0] ?? 'unjoined' };
  const [shown] = inEnvironment(application, link.environment);
  return shown ? { shown } : { note: `It is not declared for ${environmentText(link.environment)}.` };
}
