// A method for each command of the schema, so that a new command needs no code here.
import { type ClientMessage, ClientMessageSchema, type Reply } from "#proto/index.js";
import type { Plain } from "./plain.ts";

type Command = Exclude<ClientMessage["command"], { case: undefined | "ack" | "resend" }>;
export type CommandName = Command["case"];
export type Argument<Name extends CommandName> = Plain<Extract<Command, { case: Name }>["value"]>;

type Answer = Exclude<Reply["result"], { case: "error" }>;
type AnswerIn<Case extends Answer["case"]> = Extract<Answer, { case: Case }>["value"];

/** The schema does not say which result answers which command. */
interface KnownResults {
  spawn: AnswerIn<"id">;
  spawnSoft: AnswerIn<"id">;
  addJoint: AnswerIn<"id">;
  schedule: AnswerIn<"id">;
  sit: AnswerIn<"id">;
  follow: AnswerIn<"id">;
  step: AnswerIn<"state">;
  getState: AnswerIn<"state">;
  getScene: AnswerIn<"scene">;
  batch: AnswerIn<"batch">;
  listWorlds: AnswerIn<"worlds">;
  inspect: AnswerIn<"inspection">;
  rayCast: AnswerIn<"hit"> | undefined;
  rayCasts: AnswerIn<"hits">;
  shapeCast: AnswerIn<"hit"> | undefined;
  overlap: AnswerIn<"overlaps">;
  save: AnswerIn<"checkpoint">;
  createToken: AnswerIn<"token">;
}

export type Result<Name extends CommandName> = Name extends keyof KnownResults
  ? KnownResults[Name]
  : Answer["value"];

export type Commands = {
  [Name in CommandName]: Record<string, never> extends Argument<Name>
    ? (argument?: Argument<Name>) => Promise<Result<Name>>
    : (argument: Argument<Name>) => Promise<Result<Name>>;
};

const COMMAND_NAMES = ClientMessageSchema.fields
  .filter(({ oneof, name }) => oneof && name !== "ack" && name !== "resend")
  .map(({ localName }) => localName as CommandName);

export abstract class Commander {
  /** Sends a command and gives its whole Reply, with the tick on which it took effect. */
  abstract request<Name extends CommandName>(name: Name, argument?: Argument<Name>): Promise<Reply>;
}

for (const name of COMMAND_NAMES) {
  async function method(this: Commander, argument?: Argument<CommandName>): Promise<unknown> {
    return (await this.request(name, argument)).result.value;
  }
  Object.defineProperty(Commander.prototype, name, { value: method, writable: true });
}

export const WithCommands = Commander as abstract new () => Commander & Commands;
