// Records the checksum of a new version of the provider in provider/releases.json.
import { bundleProvider } from './build/provider.js';
import { recordRelease } from './provider-releases.js';

recordRelease(await bundleProvider());
