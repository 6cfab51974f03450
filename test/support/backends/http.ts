import { gatewayTo, startStandIn, type Gateway } from './gateway.js';

/** The reading side of Terraform's http backend. Its states are named beforehand, since there is no listing. */
export async function startHttp() {
  async function area(given?: Gateway) {
    const states = new Map<string, string>();
    const server = await startStandIn(({ url, headers }) => {
      if (headers.authorization !== `Basic ${btoa('terraform:http-password')}`) return { status: 401 };
      const body = states.get(url.pathname.slice(1));
      return body === undefined ? { status: 404 } : { body };
    });
    const gateway = await gatewayTo(server.url, given);
    const url = ['web', 'db', 'broken'].map((name) => `${gateway.url}/${name}`);
    return {
      settings: { type: 'http', url, username: 'terraform', password: 'http-password' },
      wrongCredentials: { password: 'wrong-credential' },
      elsewhere: { url: `${gateway.url}/mistyped` },
      gateway,
      stop: gateway.stop,
      async put(name: string, content: string) {
        const { pathname, href } = new URL(name, gateway.url);
        if (!url.includes(href)) url.push(href);
        states.set(pathname.slice(1), content);
        return pathname.slice(1);
      },
      remove: async (path: string) => states.delete(path),
    };
  }
  return { area };
}
