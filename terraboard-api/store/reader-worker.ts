import { serveCalls } from '../threads.js';
import { openResourceReader } from './reader.js';

export default serveCalls(openResourceReader);
