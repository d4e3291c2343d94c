#nullable enable

namespace Statblock
{
    public abstract unsafe partial class OwnedWorld
    {
        /// <summary>
        /// Starts a local page that shows this world, and gives its address. From then on, each
        /// <see cref="DrainEvents"/> also answers the page. With a port of 0, the system picks one.
        /// </summary>
        /// <exception cref="StatblockException">
        /// The port is taken, or the native library was built without the feature <c>inspector</c>.
        /// </exception>
        public string StartInspector(bool allowCommands = false, ushort port = 0)
        {
            Check(Native.statblock_world_start_inspector(Bits, allowCommands ? 1u : 0u, port));
            return Native.Text(this, Bits, static (world, text, capacity, length) =>
                Native.statblock_world_inspector_address(world, text, capacity, length));
        }

        /// <summary>Ends the inspector, if there is one. So does disposing the world.</summary>
        public void StopInspector() => Check(Native.statblock_world_stop_inspector(Bits));
    }
}
