import { serveCalls } from '../threads.js';
import { createIngester } from './ingest.js';

export default serveCalls(createIngester);
