// What passes between the page and the worker that runs the game.

import type { Instance, Reading } from "statblock-web";

import type { Point } from "./room.js";

export type BodyName = "hero" | "goblin" | "medic" | "crate";

/** The actions on the room's things. No ability's name is empty or begins with a space. */
export const CRATE = "";
export const BOOTS = " ";

export interface Input {
  /** From the keys; each part is -1, 0 or 1. */
  direction: Point;
  /** From a pointer. */
  goal: Point | null;
  /** Abilities, or {@link CRATE} or {@link BOOTS}. */
  actions: string[];
  isChased: boolean;
}

export interface BodyFrame extends Point {
  name: BodyName;
  /** In radians. */
  facing: number;
  pose: "up" | "dodging" | "winding" | "down" | "gone" | "carried";
  statuses: Instance[];
  vitals: (Reading & { name: string })[];
  speed: number;
  /** What makes the speed, in words that follow the number. */
  why: string;
}

export interface Action {
  id: string;
  label: string;
  icon: string | null;
  /** Below the label: an ability's cost and cooldown, or what would be done with a thing. */
  detail: string;
  tooltip: string;
  isReady: boolean;
  /** Seconds of cooldown. */
  wait: number;
}

export interface FloatingText {
  over: BodyName;
  tone: "harm" | "help" | "immune" | "refusal" | "act";
  text: string;
}

export interface Frame {
  bodies: BodyFrame[];
  boots: Point & { isWorn: boolean };
  actions: Action[];
  flashes: FloatingText[];
  /** Something that the rules got wrong, or why the player stays down. The game goes on. */
  complaint: string | null;
}

/** Why the game cannot go on under these rules. */
export interface Halt {
  halt: string;
}

export type GymWorker = {
  /** Swaps the rules under the running game, or starts one. */
  load(request: { toml: string; isFresh: boolean }): Halt | null;
  step(request: { seconds: number; input: Input }): Frame | Halt;
};
