#include <ortet/ortet_c.h>
#include <stdio.h>

int main(void) {
  ortet_db* db = NULL;
  ortet_txn* txn = NULL;
  ortet_table* users = NULL;
  ortet_codec* codec = NULL;
  const ortet_element columns[] = {{.kind = ORTET_INT, .integer = 38},
                                   {.kind = ORTET_STRING, .bytes = ortet_text("ada")}};
  ortet_bytes key, name;

  int code = ortet_codec_for_keys("int desc,string", &codec);
  if (code == ORTET_OK) code = ortet_codec_encode(codec, columns, 2, &key);
  if (code == ORTET_OK) code = ortet_db_open("app.ortet", NULL, &db);
  if (code == ORTET_OK) code = ortet_db_begin_write(db, &txn);
  if (code == ORTET_OK) code = ortet_txn_open_table(txn, "users", "int desc,string", "", &users);
  if (code == ORTET_OK) code = ortet_table_put(users, key, ortet_text("Lovelace"));
  if (code == ORTET_OK) code = ortet_table_get(users, key, &name);
  if (code == ORTET_OK) printf("%.*s\n", (int)name.size, name.data);
  if (code == ORTET_OK) code = ortet_txn_commit(txn);
  if (code < 0) fprintf(stderr, "%s\n", ortet_last_error());

  ortet_table_free(users);
  ortet_txn_free(txn);
  ortet_db_free(db);
  ortet_codec_free(codec);
  return code < 0;
}
