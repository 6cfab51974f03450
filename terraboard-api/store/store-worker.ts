import { serveCalls } from '../threads.js';
import { openStore } from './store.js';

export default serveCalls(openStore);
