package io.streamhouse.server.redis;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.streamhouse.server.tables.Streams;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs one client's commands in order, on one thread at a time. */
final class Conversation {
    private static final Replies.Status QUEUED = new Replies.Status("QUEUED");

    /** The commands between MULTI and EXEC. */
    private static final class Transaction {
        final List<Arguments> commands = new ArrayList<>();
        long bytes;
        boolean failed;
    }

    private final Streams streams;
    private final Keys keys;
    private final Waits waits;
    private final Login login;
    private final Consumer<ByteBuf> out;
    private final List<Supplier<?>> replies = new ArrayList<>();
    private @Nullable Pipeline pipeline;
    private @Nullable Transaction transaction;
    private boolean over;
    private volatile boolean left;
    private volatile Waits.@Nullable Wait blocked;

    Conversation(Streams streams, Keys keys, Waits waits, Login login, Consumer<ByteBuf> out) {
        this.streams = streams;
        this.keys = keys;
        this.waits = waits;
        this.login = login;
        this.out = out;
    }

    /** Answers the requests, and says whether the conversation goes on. */
    boolean answer(List<Request> requests) {
        for (Request request : requests) {
            if (over) {
                break;
            }
            try {
                take(request);
            } catch (RuntimeException e) {
                reply(RedisError.of(e));
            }
            over |= request.last();
        }
        send();
        return !over;
    }

    /** The client will send no more, so no read of its is to wait. Any thread may say so. */
    void leave() {
        left = true;
        Waits.Wait wait = blocked;
        if (wait != null) {
            wait.wake();
        }
    }

    private void take(Request request) {
        Arguments words = request.words();
        Commands.Spec spec = admit(request);
        if (spec.kind() == Commands.Kind.OWN) {
            send();
            reply(own(spec.name(), words));
        } else if (transaction != null) {
            transaction.commands.add(words);
            reply(QUEUED);
        } else if (spec.name().startsWith("xread")) {
            read(new Read(words));
        } else {
            replies.add(spec.handler().run(pipeline(), words));
            if (spec.kind() != Commands.Kind.SMALL) {
                send();
            }
        }
    }

    /** A command that is refused here fails the transaction that it is in. */
    private Commands.Spec admit(Request request) {
        Transaction open = transaction;
        try {
            if (request.refusal() != null) {
                throw request.refusal();
            }
            Commands.Spec spec = Commands.find(request.words());
            if (open == null || Set.of("multi", "exec", "discard", "quit").contains(spec.name())) {
                return spec;
            }
            if (spec.kind() == Commands.Kind.OWN || spec.kind() == Commands.Kind.ALONE) {
                throw new RedisError("Command not allowed inside a transaction");
            }
            open.bytes += request.bytes();
            if (open.bytes > RequestDecoder.MOST_BYTES) {
                throw new RedisError("a transaction has at most " + (RequestDecoder.MOST_BYTES >> 20) + " MiB");
            }
            return spec;
        } catch (RedisError e) {
            if (open != null) {
                open.failed = true;
            }
            throw e;
        }
    }

    private Object own(String command, Arguments words) {
        Transaction open = transaction;
        switch (command) {
            case "quit" -> over = true;
            case "multi" -> {
                login.session();
                if (open != null) {
                    throw new RedisError("MULTI calls can not be nested");
                }
                transaction = new Transaction();
            }
            case "exec", "discard" -> {
                transaction = null;
                if (open == null) {
                    throw new RedisError(command.toUpperCase(Locale.ROOT) + " without MULTI");
                }
                return command.equals("exec") ? execute(open) : Replies.OK;
            }
            default -> {
                return login.run(command, words);
            }
        }
        return Replies.OK;
    }

    private Object execute(Transaction open) {
        if (open.failed) {
            throw new RedisError("EXECABORT", "Transaction discarded because of previous errors.");
        }
        Pipeline atomic = new Pipeline(streams, keys, waits, login.session(), true);
        List<Supplier<?>> results = new ArrayList<>();
        for (Arguments words : open.commands) {
            try {
                results.add(Commands.find(words).handler().run(atomic, words));
            } catch (RuntimeException e) {
                RedisError error = RedisError.of(e);
                results.add(() -> error);
            }
        }
        atomic.flush();
        return results.stream().map(Conversation::outcome).toList();
    }

    private void read(Read read) {
        if (read.blocks()) {
            send();
            reply(block(read));
        } else {
            replies.add(read.attempt(pipeline()));
        }
        send();
    }

    private Object block(Read read) {
        long started = System.nanoTime();
        try (Waits.Wait wait = waits.begin()) {
            blocked = wait;
            while (true) {
                Pipeline attempt = new Pipeline(streams, keys, waits, login.session(), false);
                wait.watch(read.streams(attempt).stream()
                        .map(stream -> stream.table().id())
                        .collect(Collectors.toSet()));
                Supplier<Object> result = read.attempt(attempt);
                attempt.flush();
                Object reply = result.get();
                if (!reply.equals(Replies.Nothing.ARRAY)
                        || left
                        || !wait.await(read.blockNanos() - (System.nanoTime() - started))
                        || left) {
                    return reply;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            over = true;
            return new RedisError("UNBLOCKED", "the server is stopping");
        } finally {
            blocked = null;
        }
    }

    private Pipeline pipeline() {
        if (pipeline == null) {
            pipeline = new Pipeline(streams, keys, waits, login.session(), false);
        }
        return pipeline;
    }

    private void reply(Object reply) {
        replies.add(() -> reply);
    }

    /** Commits what has been gathered, and only then answers. */
    private void send() {
        if (pipeline != null) {
            pipeline.flush();
            pipeline = null;
        }
        if (!replies.isEmpty()) {
            ByteBuf bytes = Unpooled.buffer();
            replies.forEach(reply -> Replies.write(outcome(reply), login.speaksResp3(), bytes));
            replies.clear();
            out.accept(bytes);
        }
    }

    private static Object outcome(Supplier<?> reply) {
        try {
            return reply.get();
        } catch (RuntimeException e) {
            return RedisError.of(e);
        }
    }
}
