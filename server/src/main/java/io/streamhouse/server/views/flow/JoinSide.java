package io.streamhouse.server.views.flow;

import io.streamhouse.sql.view.Plan;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One input of a join. It keeps its rows by their keys, and pairs each change with the rows that the other side has by then. */
final class JoinSide implements Step {
    /** What one side keeps. */
    private record Kept(Space space, Rows rows, int width, boolean needsNoPartner) {
        static Kept of(Plan input, int keys, boolean needsNoPartner, Space space) {
            int width = input.slots().size() - keys;
            return new Kept(space, new Rows(input.types().subList(0, width)), width, needsNoPartner);
        }
    }

    private final Kept own;
    private final Kept other;
    private final boolean isLeft;
    private final Rows keys;
    private final Step next;

    JoinSide(Plan.Join plan, boolean isLeft, Space space, Step next) {
        Kept left = Kept.of(plan.left(), plan.keys(), plan.keepsLeft(), space.within(0));
        Kept right = Kept.of(plan.right(), plan.keys(), plan.keepsRight(), space.within(1));
        this.isLeft = isLeft;
        this.next = next;
        own = isLeft ? left : right;
        other = isLeft ? right : left;
        keys = new Rows(plan.left().types().subList(left.width(), left.width() + plan.keys()));
    }

    @Override
    public void accept(@Nullable Object[] keyed, long weight) {
        @Nullable Object[] row = Arrays.copyOf(keyed, own.width());
        @Nullable Object[] keyValues = Arrays.copyOfRange(keyed, own.width(), keyed.length);
        if (Arrays.stream(keyValues).anyMatch(Objects::isNull)) {
            giveAlone(row, weight);
            return;
        }
        byte[] key = keys.key(keyValues);
        Space fellows = own.space().within(key);
        Space partners = other.space().within(key);
        boolean wasEmpty = other.needsNoPartner() && fellows.isEmpty();
        fellows.count(own.rows().exact(row), weight, Space.NOTHING);
        if (partners.isEmpty()) {
            giveAlone(row, weight);
            return;
        }
        boolean isEmpty = other.needsNoPartner() && fellows.isEmpty();
        partners.forEach((bytes, count) -> {
            @Nullable Object[] partner = other.rows().read(bytes);
            give(row, partner, Math.multiplyExact(weight, Space.number(count)));
            if (wasEmpty != isEmpty) {
                give(new Object[own.width()], partner, isEmpty ? Space.number(count) : -Space.number(count));
            }
        });
    }

    private void giveAlone(@Nullable Object[] row, long weight) {
        if (own.needsNoPartner()) {
            give(row, new Object[other.width()], weight);
        }
    }

    private void give(@Nullable Object[] row, @Nullable Object[] partner, long weight) {
        next.accept(isLeft ? Rows.joined(row, partner) : Rows.joined(partner, row), weight);
    }
}
