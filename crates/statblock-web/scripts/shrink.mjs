import binaryen from "binaryen";

// The standard library's ways into a panic. Each ends in a trap, after work on a message that nobody reads.
const PANIC =
  /^_ZN(4core|5alloc|3std).*(9panicking|_fail(ed|_rt)?17h|\dpanic_[a-z_]*17h|_panic17h|handle_(alloc_)?error|capacity_overflow)/;
// Its declarations have this on the wrong object.
const { setBody } = /** @type {Pick<binaryen.Module, "Function">} */ (/** @type {unknown} */ (binaryen)).Function;

/**
 * Makes a module smaller to download.
 * @param {Uint8Array} bytes With the names of its functions.
 * @returns {Uint8Array}
 */
export function shrink(bytes) {
  const module = binaryen.readBinary(bytes);
  const { BulkMemory, BulkMemoryOpt, MutableGlobals, NontrappingFPToInt, SignExt, SIMD128 } = binaryen.Features;
  module.setFeatures(BulkMemory | BulkMemoryOpt | MutableGlobals | NontrappingFPToInt | SignExt | SIMD128);
  for (let index = 0; index < module.getNumFunctions(); index++) {
    const found = module.getFunctionByIndex(index);
    if (PANIC.test(binaryen.getFunctionInfo(found).name)) setBody(found, module.unreachable());
  }
  binaryen.setOptimizeLevel(2);
  binaryen.setShrinkLevel(2);
  // Similar functions compress well while they stay apart and lie side by side.
  binaryen.setOneCallerInlineMaxSize(30);
  module.optimize();
  module.runPasses(["reorder-functions-by-name", "strip-debug", "strip-producers", "strip-target-features"]);
  if (!module.validate()) throw new Error("the shrunk module is not valid");
  return module.emitBinary();
}
