// What calls and is called: an application in one environment.
import type { ApplicationFields } from '../../core/model/declaration.js';
import type { Application, Member, Place } from '../catalog.js';
import { groupBy, memoise } from '../collections.js';
import type { Filter } from '../filter.js';
import { joinedBy } from '../join.js';

/** Hosts that have joined alike, or a declaration that none has joined. Zones may each declare their own outbounds. */
export interface Part {
  readonly fields: ApplicationFields;
  /** The application's declaration, or the first host's if there is none. */
  readonly place: Place;
  readonly members: readonly Member[];
}

export interface Site {
  /** `project/service/application` */
  readonly id: string;
  readonly environment: string | undefined;
  /** The same in every catalog. */
  readonly key: string;
  readonly parts: readonly Part[];
}

/** Of an application that serves several environments with one declaration, each is a site. */
export const sitesOf = memoise(({ id, declarations, members }: Application): readonly Site[] => {
  const joined = [...groupBy(members, ({ fields }) => fields.environment).values()].flatMap((inEnvironment) =>
    [...groupBy(inEnvironment, ({ join }) => join.agreed).values()].map((alike): Part => {
      const { fields, join, declaration } = alike[0] as Member;
      return { fields, place: join.applications[0] ?? declaration, members: alike };
    }),
  );
  const used = joinedBy(members);
  const unused = declarations
    .filter((each) => !used.has(each))
    .map((place) => ({ fields: place.fields, place, members: [] }));
  const byEnvironment = groupBy<Part, string>([...joined, ...unused], ({ fields }) => fields.environment ?? '');
  return [...byEnvironment.keys()].sort().map((environment) => ({
    id,
    environment: environment || undefined,
    key: `${id}\0${environment}`,
    parts: byEnvironment.get(environment) as Part[],
  }));
});

export function siteText({ id, environment }: { id: string; environment?: string | null }): string {
  return environment ? `${id} (${environment})` : id;
}

/** A filter may match the declaration itself or any host of it. */
export function passes({ parts }: Site, { matches }: Filter): boolean {
  return parts.some(({ fields, place, members }) => matches({ fields, declaration: place }) || members.some(matches));
}
