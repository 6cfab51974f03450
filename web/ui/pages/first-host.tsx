import type { JSX } from 'preact';
import { useAsOf } from '../data/as-of.js';
import { Empty } from '../parts/empty.js';
import { Snippet } from '../parts/snippet.js';
import './first-host.css';

const DECLARATIONS = `resource "kabang-resource_application" "api" {
  project     = "shop"
  service     = "web"
  application = "api"
  metrics     = { app = 9090 }
}

resource "kabang-resource_host" "api" {
  project     = "shop"
  service     = "web"
  application = "api"
  hostname    = "api-01"
  ip          = "10.0.0.11"
}
`;

/** In place of an empty fleet. */
export function FirstHost(): JSX.Element {
  if (useAsOf()) return <Empty icon="host" title="Nothing was declared at that time" />;
  return (
    <div class="first-host">
      <Empty icon="host" tone="accent" title="Declare your first host">
        Nothing is declared yet. This page follows by itself after the apply.
      </Empty>
      <ol class="stack">
        <li>
          <p>Install the provider where Terraform runs.</p>
          <Snippet name="shell" text="kabang provider install" />
        </li>
        <li>
          <p>Declare an application and a host, in a configuration whose state this server reads.</p>
          <Snippet name="main.tf" text={DECLARATIONS} />
        </li>
        <li>
          <p>Apply it.</p>
          <Snippet name="terraform" text="terraform init && terraform apply" />
        </li>
      </ol>
    </div>
  );
}
