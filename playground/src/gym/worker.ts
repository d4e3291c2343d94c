import { init, Rules } from "statblock-web";

import { serve } from "../thread.js";
import type { GymWorker } from "./api.js";
import { Game, lacking } from "./game.js";

let game: Game | undefined;

const methods: GymWorker = {
  load({ toml, isFresh }) {
    const rules = Rules.fromToml(toml);
    const missing = lacking(rules);
    if (isFresh) {
      game?.free();
      game = undefined;
    }
    if (missing.length > 0) {
      rules.free();
      return { halt: `The gym needs ${new Intl.ListFormat("en-GB").format(missing)}, which these rules lack.` };
    }
    if (game) game.reload(rules);
    else game = new Game(rules);
    return null;
  },
  step: ({ seconds, input }) => game?.step(seconds, input) ?? { halt: "The gym has no rules." },
};

serve(init(), methods);
