using System;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Statblock.Tests
{
    /// <summary>
    /// Run it in crates/statblock-ffi/tests. It plays <c>scene</c>, or <c>transcript</c> with the path of its rules,
    /// or else each public method of a fixture.
    /// </summary>
    internal static class Program
    {
        /// <summary>The adventure pack, scene.toml from the working folder, and one more layer.</summary>
        internal static Rules LoadRules(string top = "") =>
            Rules.Load(new Layers().AddPack("adventure").AddPath("scene.toml").AddFile("top.toml", top));

        internal static void Check(bool holds, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
        {
            if (!holds)
            {
                throw new InvalidOperationException($"{file}:{line}: failed; last error: {LastError.Message}");
            }
        }

        internal static void CheckAllocatesNothing(int warmUp, int rounds, Action round)
        {
            long Measure(int count, Action action)
            {
                var before = GC.GetAllocatedBytesForCurrentThread();
                for (; count > 0; count--)
                {
                    action();
                }
                return GC.GetAllocatedBytesForCurrentThread() - before;
            }

            Measure(warmUp, round);
            var allocated = Measure(rounds, round);
            if (allocated != 0 || Measure(1, () => GC.KeepAlive(new byte[100])) == 0)
            {
                throw new InvalidOperationException($"{allocated} bytes were allocated, or the counter does not work.");
            }
        }

        internal static T Throws<T>(Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T exception)
            {
                return exception;
            }
            throw new InvalidOperationException($"No {typeof(T).Name} was thrown.");
        }

        private static void Main(string[] arguments)
        {
            if (arguments.Length > 0 && arguments[0] == "transcript")
            {
                using var transcript = new Transcript(arguments[1]);
                transcript.Play();
                return;
            }
            if (arguments.Length > 0)
            {
                using var scene = new Scene();
                scene.Play();
                return;
            }
            var passed = 0;
            foreach (var type in Array.FindAll(typeof(Fixture).Assembly.GetTypes(), type =>
                type.IsSubclassOf(typeof(Fixture))))
            {
                foreach (var test in type.GetMethods(
                    BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly))
                {
                    using (var fixture = (Fixture)Activator.CreateInstance(type)!)
                    {
                        test.Invoke(fixture, null);
                    }
                    Check(Library.ObjectCount == 0);
                    passed++;
                }
            }
            Check(passed > 0);
            Console.WriteLine($"{passed} passed, 0 failed");
        }
    }

    /// <summary>
    /// A world with a hero and a goblin, made anew for each test, which must free all else that it makes.
    /// </summary>
    internal abstract class Fixture : IDisposable
    {
        protected Fixture()
        {
            World = new World(Rules);
            (Hero, Goblin) = (World.Spawn(Rules.Kit("Cleric")), World.Spawn(Rules.Kit("Goblin")));
            World.DrainEvents();
        }

        protected Rules Rules { get; } = Program.LoadRules();

        protected World World { get; }

        protected Entity Hero { get; }

        protected Entity Goblin { get; }

        public void Dispose()
        {
            World.Dispose();
            Rules.Dispose();
        }
    }
}
