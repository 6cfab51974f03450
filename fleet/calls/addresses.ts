// Reads an entry of `outbounds`, `domains` or `vservers`. They are free text, so any text gives something.
import { canonicalIp, isPort } from '../../core/model/formats.js';

export interface NetworkAddress {
  /** A name in lower case, a canonical IP address, or a network. Text that has no such form is all here. */
  readonly host: string;
  /** As written, or else the scheme's. */
  readonly port: number | undefined;
  readonly namesPort: boolean;
  readonly protocol: 'tcp' | 'udp';
  /** Of a URL, without a slash at its end. */
  readonly path: string;
}

const SCHEME_PORTS = new Map(
  Object.entries({
    amqp: 5672,
    amqps: 5671,
    ftp: 21,
    http: 80,
    https: 443,
    ldap: 389,
    ldaps: 636,
    mariadb: 3306,
    mongodb: 27017,
    mysql: 3306,
    postgres: 5432,
    postgresql: 5432,
    redis: 6379,
    sftp: 22,
    smtp: 25,
    sqlserver: 1433,
    ssh: 22,
    ws: 80,
    wss: 443,
  }),
);

/** What comes before the host. Oracle's driver writes `jdbc:oracle:thin:@//`. */
const START = String.raw`(?:(?:jdbc:)?(?<scheme>[a-z][a-z\d+.-]*)://)?(?:[^\s/@]*@(?://)?)?`;
const NAME = String.raw`[\p{L}\p{N}_.*-]+`;
/** `10.0.0.0/8` is a network, and not a path on the host `10.0.0.0`. */
const NETWORK = String.raw`[\d.]+/\d{1,2}(?=:|$)`;

/** Not `URL`, which drops a port that is its scheme's, and takes the host of `db:5432` for a scheme. */
const ADDRESS = new RegExp(
  String.raw`^(?:(?<network>${NETWORK})|${START}(?:\[(?<ipv6>[^\]]+)\]|(?<name>${NAME})))` +
    String.raw`(?::(?<port>\d{1,5}))?(?<path>/[^?#;]*)?(?:[?#;].*)?$`,
  'iu',
);

const MOST_SERVERS = 64;
const SERVER = String.raw`(?:\[[^\],]+\]|${NAME})(?::\d{1,5})?`;
const CLUSTER = new RegExp(
  String.raw`^(?<start>${START})(?<servers>${SERVER}(?:, ?${SERVER}){1,${MOST_SERVERS - 1}})(?<end>[/?#;].*)?$`,
  'iu',
);

/** The clients of Kafka, MongoDB and PostgreSQL name all the servers of a cluster in one text. Each is called. */
export function onePerServer(text: string): string[] {
  const { start, servers, end = '' } = CLUSTER.exec(text)?.groups ?? {};
  return servers?.split(/, ?/).map((server) => start + server + end) ?? [text];
}

export function readAddress(text: string): NetworkAddress {
  const { scheme = '', network, ipv6, name = ipv6 ?? network, port, path = '' } = ADDRESS.exec(text)?.groups ?? {};
  if (name === undefined || (port !== undefined && !isPort(Number(port)))) {
    return { host: canonicalIp(text) ?? text, port: undefined, namesPort: false, protocol: 'tcp', path: '' };
  }
  // As in `ports`: `dns:53/udp`.
  const suffix = scheme ? undefined : /^\/(tcp|udp)$/i.exec(path)?.[1];
  return {
    host: canonicalIp(name) ?? name.toLowerCase().replace(/\.$/, ''),
    port: port === undefined ? SCHEME_PORTS.get(scheme.toLowerCase()) : Number(port),
    namesPort: port !== undefined,
    protocol: (suffix ?? scheme).toLowerCase() === 'udp' ? 'udp' : 'tcp',
    path: suffix ? '' : path.replace(/\/$/, ''),
  };
}
