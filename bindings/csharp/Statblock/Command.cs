#nullable enable

using System;

namespace Statblock
{
    /// <summary>
    /// A change that has not been made yet, to run, batch or preview. It refers to the lists that it is given.
    /// </summary>
    /// <remarks>
    /// Each <c>With</c> method gives a copy. A value that the command has no use for makes running it throw.
    /// </remarks>
    public unsafe partial struct Command
    {
        private Command(CommandKind kind) : this() =>
            _native = new NativeCommand { Size = (uint)sizeof(NativeCommand), Kind = kind };

        /// <summary>Makes an entity, bare or with a kit.</summary>
        public static Command Spawn(KitId kit = default)
        {
            var command = new Command(CommandKind.Spawn);
            command._native.Id = kit;
            return command;
        }

        /// <summary>Raises a gameplay event, for its triggers and abilities.</summary>
        public static Command Emit(Entity entity, TagId tag, double magnitude = 0, Entity other = default)
        {
            var command = new Command(CommandKind.Emit).With(magnitude, other);
            (command._native.Entity, command._native.Id) = (entity, tag);
            return command;
        }

        /// <summary>Activates, and gives the activation for a projectile to carry. Dispose that.</summary>
        public static Command Launch(Entity entity, AbilityId ability, Entity target = default)
        {
            var command = Activate(entity, ability, target);
            command._native.On = 1;
            return command;
        }

        /// <summary>With the strength of its effects, and who they come from.</summary>
        public readonly Command With(double? magnitude = null, Entity source = default)
        {
            var command = magnitude is double given ? WithMagnitude(given) : this;
            return source.IsNone ? command : command.WithSource(source);
        }

        internal readonly NativeCommand ToNative(Pins pins)
        {
            var native = WithListsPinned(pins);
            if (_owner is CustomHold hold)
            {
                hold.Describe(ref native, pins);
            }
            else if (_owner != null)
            {
                pins.KeepAlive(_owner);
            }
            return native;
        }
    }
}
