package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.store.Access;
import io.streamhouse.catalog.service.store.AccessRecord;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds access records by the names that statements give, and words the failures. */
final class Named {
    private Named() {}

    static AccessRecord.Grantee grantee(Access access, String name) {
        return found(access.grantee(name), "user or role " + name, "sys.users or sys.roles", false)
                .orElseThrow();
    }

    static Optional<AccessRecord.User> user(Access access, String name, boolean ifExists) {
        return found(
                access.grantee(name).flatMap(each -> access.get(each.id(), AccessRecord.User.class)),
                "user " + name,
                "sys.users",
                ifExists);
    }

    static Optional<AccessRecord.Role> role(Access access, String name, boolean ifExists) {
        return found(
                access.grantee(name).flatMap(each -> access.get(each.id(), AccessRecord.Role.class)),
                "role " + name,
                "sys.roles",
                ifExists);
    }

    /** Empty only with {@code ifExists}. */
    static <T> Optional<T> found(Optional<T> record, String what, String listing, boolean ifExists) {
        if (record.isEmpty() && !ifExists) {
            throw new StreamhouseException(
                    ErrorCode.NOT_FOUND, "There is no " + what, listing + " lists those that there are.");
        }
        return record;
    }

    static StreamhouseException taken(String what) {
        return new StreamhouseException(
                ErrorCode.ALREADY_EXISTS, "There is already a " + what, "Choose another name, or drop it first.");
    }

    static void require(Pattern form, String name, String kind) {
        if (!form.matcher(name).matches()) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "That cannot be the name of a " + kind,
                    "Use up to 63 letters, digits and _ . @ + -, with no sign first.");
        }
    }
}
