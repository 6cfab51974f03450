import type { FastifyReply } from 'fastify';

/** Sends what the request's route answered at a past time, in milliseconds. Only a server with a journal has one. */
export type SendPast = (reply: FastifyReply, at: number) => Promise<FastifyReply>;
