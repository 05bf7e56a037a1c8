// These tests mostly wait, for leases and for elections, so they run side by side.
import { describe } from "node:test";
import { testNats } from "./cluster/nats.mjs";
import { testStorage } from "./cluster/storage.mjs";
import { testWorlds } from "./cluster/worlds.mjs";

describe("the cluster", { concurrency: true }, () => {
  describe("NATS", { concurrency: 3 }, testNats);
  describe("a cluster's storage", { concurrency: 3 }, testStorage);
  describe("a cluster", { concurrency: 3 }, testWorlds);
});
