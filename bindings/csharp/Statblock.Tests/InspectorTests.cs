using System;
using static Statblock.Tests.Program;

namespace Statblock.Tests
{
    /// <summary>Starting and stopping the inspector.</summary>
    internal sealed class InspectorTests : Fixture
    {
        public void AnInspectorStartsOnceAndFreesItsPort()
        {
            var address = new Uri(World.StartInspector());
            Check(address.Host == "127.0.0.1");
            Throws<StatblockException>(() => World.StartInspector());
            World.StopInspector();
            var again = new Uri(World.StartInspector(allowCommands: true, port: (ushort)address.Port));
            Check(again.Port == address.Port && again.AbsolutePath != address.AbsolutePath);
        }
    }
}
