#nullable enable

namespace Statblock
{
    // The commands that have another shape than their rows. Commands.g.cs has the others.
    public sealed partial class World
    {
        /// <summary>Makes an entity, bare or with a kit.</summary>
        public Entity Spawn(KitId kit = default) => Run(Command.Spawn(kit)).Value.Entity;

        /// <summary>Raises a gameplay event, for its triggers and abilities.</summary>
        public Result Emit(Entity entity, TagId tag, double magnitude = 0, Entity other = default) =>
            new(Run(Command.Emit(entity, tag, magnitude, other), out _));

        /// <summary>Activates, and gives the activation for a projectile to carry. Dispose that.</summary>
        public Result<Activation> Launch(Entity entity, AbilityId ability, Entity target = default) =>
            new(Run(Command.Launch(entity, ability, target), out var outcome), outcome.Activation);
    }
}
